// The live picture. It shows the kernel's latest frame, or the cached frame of a slider's position
// while the kernel is behind. Once the kernel is idle, that is the kernel's frame.
//
// While a slider has the pointer or the focus, the frames of its other stops are requested, nearest
// first. Only one request is ever pending, so a cell that the user runs waits for one reply at most.

const MAX_CACHE_BYTES = 48e6;
const MAX_PREFETCH_BYTES = MAX_CACHE_BYTES / 2; // for one slider, so that its frames do not evict each other

function toArrayBuffer({ buffer, byteOffset, byteLength }) {
  return buffer.byteLength === byteLength ? buffer : buffer.slice(byteOffset, byteOffset + byteLength);
}

class LiveCanvas {
  constructor(model, el) {
    this.model = model;
    this.view = new SceneView(el, model.get("shapes"), (event) => this.sendEvent(event));
    this.cache = new FrameCache(MAX_CACHE_BYTES);
    this.sliders = new Map();
    this.answeredKeys = new Set(); // since the kernel's latest frame; none is requested twice
    this.pendingKeys = [];
    this.abortController = new AbortController();

    model.on("change:frame", () => this.receiveKernelFrame());
    model.on("msg:custom", (message, buffers) => this.receiveRequestedFrames(message, buffers));
    const options = { capture: true, signal: this.abortController.signal };
    for (const type of ["pointerover", "focusin"]) document.addEventListener(type, () => this.scheduleRequest(), options);
    for (const type of ["pointerdown", "keydown"]) document.addEventListener(type, (event) => this.restoreSteps(event), options);
    this.receiveKernelFrame();
  }

  sendEvent(event) {
    this.model.set("event", { ...event, time: performance.now() });
    this.model.save_changes();
  }

  // Returns [slider, description] for each slider of the kernel's frame that has been linked.
  listSliders() {
    const descriptions = Object.entries(this.kernelFrame?.sliders ?? {});
    return descriptions.map(([name, description]) => [this.sliders.get(name), description]).filter(([slider]) => slider);
  }

  async linkSliders() {
    for (const [name, { id }] of Object.entries(this.kernelFrame.sliders ?? {})) {
      if (this.sliders.has(name)) continue;
      this.sliders.set(name, null);
      const sliderModel = await this.model.widget_manager.get_model(id);
      this.sliders.set(name, new SliderLink(name, sliderModel, () => this.handleSliderChange()));
    }
  }

  restoreSteps(event) {
    for (const [slider, description] of this.listSliders()) slider.restoreStep(description, event);
  }

  // Returns the settings on screen, or null if they are those of the kernel's frame.
  getPendingValues() {
    let values = null;
    for (const [slider, description] of this.listSliders()) {
      if (!slider.isAheadOf(description)) continue;
      values = { ...(values ?? this.kernelFrame.values), ...description.resets, [slider.name]: slider.position };
    }
    return values;
  }

  findPresentFrame() {
    const values = this.getPendingValues();
    return values ? this.cache.getFrame(values) : this.kernelFrame;
  }

  showFrame(frame) {
    if (!frame) return;
    this.view.root.dataset.source = frame === this.kernelFrame ? "kernel" : "cache";
    this.view.showFrame(frame);
  }

  handleSliderChange() {
    this.showFrame(this.findPresentFrame());
    this.scheduleRequest();
  }

  receiveKernelFrame() {
    const frame = this.model.get("frame");
    if (!frame) return;
    this.kernelFrame = { ...frame, buffer: toArrayBuffer(frame.buffer) };
    this.isPrefetchAllowed = frame.prefetch;
    this.answeredKeys.clear();
    if (frame.values) this.cache.addFrame(this.kernelFrame);
    this.showFrame(this.findPresentFrame() ?? this.kernelFrame);
    this.linkSliders();
    this.scheduleRequest();
  }

  // The reply has a frame, or a failure, for each of the first few stops of the request.
  receiveRequestedFrames({ frames, prefetch }, buffers) {
    for (const key of this.pendingKeys.slice(0, frames.length)) this.answeredKeys.add(key);
    this.pendingKeys = [];
    this.isPrefetchAllowed &&= prefetch;
    frames.forEach((frame, index) => frame.scene && this.cache.addFrame({ ...frame, buffer: toArrayBuffer(buffers[index]) }));
    this.showFrame(this.findPresentFrame());
    this.requestFrames();
  }

  // The search for missing stops waits until the present frame has been displayed.
  scheduleRequest() {
    this.requestTimer ??= setTimeout(() => {
      this.requestTimer = null;
      this.requestFrames();
    });
  }

  requestFrames() {
    if (this.pendingKeys.length || !this.isPrefetchAllowed) return;
    if (!this.findPresentFrame()) return; // the kernel is computing it
    const sliders = this.listSliders();
    for (const pseudoClass of [":hover", ":focus-within"]) {
      const [slider, description] = sliders.find(([each]) => each.matches(pseudoClass)) ?? [];
      const stops = slider ? this.findMissingStops(slider, description) : [];
      if (!stops.length) continue;
      this.pendingKeys = stops.map(getFrameKey);
      this.model.send({ name: slider.name, positions: stops.map((values) => values[slider.name]) });
      return;
    }
  }

  // Returns the settings of each stop to request.
  findMissingStops(slider, description) {
    return slider
      .listStops(description)
      .slice(0, MAX_PREFETCH_BYTES / getFrameBytes(this.kernelFrame))
      .map((position) => ({ ...this.kernelFrame.values, ...description.resets, [slider.name]: position }))
      .filter((values) => !this.cache.getFrame(values) && !this.answeredKeys.has(getFrameKey(values)));
  }

  dispose() {
    this.abortController.abort();
    clearTimeout(this.requestTimer);
    this.view.dispose();
    for (const slider of this.sliders.values()) slider?.dispose();
  }
}

function render({ model, el }) {
  const canvas = new LiveCanvas(model, el);
  const stopWatching = watchConnection(model, el);
  return () => {
    canvas.dispose();
    stopWatching();
  };
}

export default { render };
