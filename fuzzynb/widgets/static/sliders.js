// One of the explorer's ipywidgets sliders, as the cache of frames sees it. `description` comes
// from the kernel's latest frame: { id, position, step, resets }.

const ROUNDING_TOLERANCE = 1e-5; // relative, as in controls.py
const SLIDER_KEYS = /^(Arrow|Page|Home|End)/;

const isSamePosition = (a, b) => Math.abs(a - b) <= ROUNDING_TOLERANCE * Math.max(Math.abs(a), Math.abs(b));

class SliderLink {
  constructor(name, model, onChange) {
    this.name = name;
    this.model = model;
    this.selector = `.fz-slider-${model.model_id}`;
    this.wasMovedByUser = false;
    this.listener = (_, __, options) => {
      this.wasMovedByUser = Boolean(options?.updated_view);
      onChange();
    };
    model.on("change:value", this.listener);
  }

  get position() {
    return this.model.get("value");
  }

  // Whether the user has moved it to a position for which the kernel's frame is still to come.
  isAheadOf(description) {
    return this.wasMovedByUser && !isSamePosition(this.position, description.position);
  }

  matches(pseudoClass) {
    return Boolean(document.querySelector(`${this.selector}${pseudoClass}`));
  }

  // Returns the stops, nearest first.
  listStops({ step }) {
    const [min, max, base] = ["min", "max", "base"].map((name) => this.model.get(name));
    const present = base ? Math.log(this.position) / Math.log(base) : this.position;
    const stops = Array.from({ length: Math.floor((max - min) / step + 1e-9) + 1 }, (_, index) => min + index * step);
    stops.sort((a, b) => Math.abs(a - present) - Math.abs(b - present));
    return stops.map((stop) => +(base ? base ** stop : stop).toPrecision(12));
  }

  // The kernel shrinks the step to show a value between stops. A user's move goes by the stops.
  restoreStep({ step }, event) {
    const isMove = event.type === "pointerdown" ? !event.button : SLIDER_KEYS.test(event.key);
    if (isMove && event.target.closest?.(`${this.selector} .slider-container`)) this.model.set("step", step);
  }

  dispose() {
    this.model.off("change:value", this.listener);
  }
}
