"""A pipit plugin that needs only the contract's .proto and grpcio. docs/plugins.md says how to build it."""

import json
import os
import random
import sys
from concurrent.futures import ThreadPoolExecutor

import grpc
import plugin_pb2 as pb
import plugin_pb2_grpc as pb_grpc

FLIP = pb.Action(
    name="flip_coin",
    description="Flip a coin",
    effect=pb.EFFECT_READ,
    params_schema=json.dumps({"type": "object", "properties": {}}),
    patterns=["(flip|toss) a coin", "heads or tails"],
    examples=["settle it with a coin toss", "throw a coin for me", "let a coin decide"],
)


def require_known(action: str, context: grpc.ServicerContext) -> None:
    if action != FLIP.name:
        context.abort(grpc.StatusCode.NOT_FOUND, f"there is no action {action}")


class Coin:
    def Describe(self, request: pb.DescribeRequest, context: grpc.ServicerContext) -> pb.DescribeResponse:
        return pb.DescribeResponse(manifest=pb.Manifest(name="coin", actions=[FLIP]))

    def Resolve(self, request: pb.ResolveRequest, context: grpc.ServicerContext) -> pb.ResolveResponse:
        require_known(request.action, context)
        return pb.ResolveResponse(resolved=request.params)

    def Call(self, request: pb.CallRequest, context: grpc.ServicerContext) -> pb.CallResponse:
        require_known(request.action, context)
        side = random.choice(["heads", "tails"])
        return pb.CallResponse(outcome=pb.Outcome(reply=f"It is {side}.", result={"side": side}))


def main() -> None:
    if os.environ.get("PIPIT_PLUGIN") != "tool":
        sys.exit("This is a plugin: add it with `pipit plugin add`.")
    socket = os.path.join(os.environ["PLUGIN_UNIX_SOCKET_DIR"], f"plugin{os.getpid()}")
    server = grpc.server(ThreadPoolExecutor(4))
    pb_grpc.add_PluginServiceServicer_to_server(Coin(), server)
    server.add_insecure_port(f"unix:{socket}")
    server.start()
    # go-plugin's version, pipit's version, and where and how to connect.
    print(f"1|1|unix|{socket}|grpc", flush=True)
    server.wait_for_termination()


main()
