// What the page uses of KaTeX and of an audio worklet's scope, which TypeScript's own libraries lack.

declare const katex: {
  render(latex: string, into: HTMLElement, options: { displayMode: boolean; trust: false; strict: false }): void;
};

declare class AudioWorkletProcessor {
  readonly port: MessagePort;
}

declare function registerProcessor(name: string, processor: new () => AudioWorkletProcessor): void;
