// The cache of frames, keyed by their settings. A live explorer fills it on demand, and an exported
// page holds it filled ahead. A frame is { values, scene, buffer }, where `values` has one JSON
// scalar for each setting, and `buffer` holds the scene's arrays.

const SCENE_JSON_BYTES = 20_000; // an allowance for a parsed scene, besides its buffer

// Numbers are rounded, since a slider's sum of steps differs from Python's in the last digits.
function getFrameKey(values) {
  return JSON.stringify(values, (_, value) => (typeof value === "number" ? +value.toPrecision(12) : value));
}

const getFrameBytes = (frame) => frame.buffer.byteLength + SCENE_JSON_BYTES;

// Beyond `maxBytes`, it evicts the least recently used frames.
class FrameCache {
  constructor(maxBytes = Infinity) {
    this.maxBytes = maxBytes;
    this.byteCount = 0;
    this.frames = new Map(); // in order of use
  }

  getFrame(values) {
    const key = getFrameKey(values);
    const frame = this.frames.get(key);
    if (this.frames.delete(key)) this.frames.set(key, frame);
    return frame;
  }

  addFrame(frame) {
    const key = getFrameKey(frame.values);
    this.removeFrame(key);
    this.frames.set(key, frame);
    this.byteCount += getFrameBytes(frame);
    for (const oldestKey of this.frames.keys()) {
      if (this.byteCount <= this.maxBytes) break;
      this.removeFrame(oldestKey);
    }
  }

  removeFrame(key) {
    if (this.frames.has(key)) this.byteCount -= getFrameBytes(this.frames.get(key));
    this.frames.delete(key);
  }

  // Returns the frame with the same value of `name` in which the fewest other values differ.
  findNearestFrame(values, name) {
    const countDifferences = (frame) => Object.keys(values).filter((key) => frame.values[key] !== values[key]).length;
    const candidates = [...this.frames.values()].filter((frame) => frame.values[name] === values[name]);
    return candidates.reduce((a, b) => (countDifferences(b) < countDifferences(a) ? b : a));
  }
}
