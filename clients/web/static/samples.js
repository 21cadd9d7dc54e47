// An audio worklet that hands the microphone's sound over as 16-bit samples, about a tenth of a second at a time.

const batch = 4096;

registerProcessor("samples", class extends AudioWorkletProcessor {
  samples = new Int16Array(batch);
  filled = 0;

  /** @param {Float32Array[][]} inputs @returns {boolean} */
  process(inputs) {
    for (const sample of inputs[0][0] ?? []) {
      this.samples[this.filled++] = Math.max(-1, Math.min(1, sample)) * 0x7fff;
      if (this.filled === batch) {
        this.port.postMessage(this.samples.buffer);
        this.filled = 0;
      }
    }
    return true;
  }
});
