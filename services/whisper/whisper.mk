TEST_MODELS += whisper-base

.PHONY: whisper-peer
peers: whisper-peer
whisper-peer: build
	@$(SCRIPTS)/whisper.sh peer $(LLAMA) bin/peers
