// Pan and zoom for a board's <svg data-pan>: drag, pinch, Ctrl and the wheel, or its buttons.

const CLOSEST = 140;
const DRAG_BEGINS = 6;

const boxOf = (text) => text.split(" ").map(Number);
const clamp = (value, least, most) => Math.min(Math.max(value, least), most);

export class Panning {
  #board;
  #whole = "";
  #box;
  #pointers = new Map();
  #dragged = false;

  constructor(board) {
    this.#board = board;
    board.addEventListener("pointerdown", (event) => this.#press(event));
    addEventListener("pointermove", (event) => this.#drag(event));
    for (const type of ["pointerup", "pointercancel"]) {
      addEventListener(type, (event) => this.#pointers.delete(event.pointerId));
    }
    board.addEventListener("click", (event) => this.#click(event), true);
    board.addEventListener("wheel", (event) => this.#wheel(event), { passive: false });
    board.addEventListener("focusin", (event) => this.#reveal(event.target));
    this.redrawn();
  }

  get #svg() {
    return this.#board.querySelector("[data-pan]");
  }

  /** A redrawn board has the whole map as its view box again. */
  redrawn() {
    if (!this.#svg) return;
    const whole = this.#svg.getAttribute("viewBox");
    const first = this.#svg.querySelector("[data-first-view]")?.dataset.firstView ?? whole;
    if (whole !== this.#whole) [this.#whole, this.#box] = [whole, boxOf(first)];
    this.#show(...this.#box);
  }

  #show(x, y, width) {
    const [left, top, across, down] = boxOf(this.#whole);
    const height = (width * down) / across;
    this.#box = [clamp(x, left, left + across - width), clamp(y, top, top + down - height), width, height];
    this.#svg.setAttribute("viewBox", this.#box.join(" "));
    // While the whole map shows there is nowhere to pan to, so a finger scrolls the page.
    this.#svg.style.touchAction = width < across ? "none" : "pan-y";
  }

  #zoom(factor, about) {
    const [x, y, width, height] = this.#box;
    const across = boxOf(this.#whole)[2];
    const share = clamp(width / factor, Math.min(CLOSEST, across), across) / width;
    const fixed = about ? this.#onMap(about) : { x: x + width / 2, y: y + height / 2 };
    this.#show(fixed.x - (fixed.x - x) * share, fixed.y - (fixed.y - y) * share, width * share);
  }

  #onMap({ x, y }) {
    return new DOMPoint(x, y).matrixTransform(this.#svg.getScreenCTM().inverse());
  }

  #press(event) {
    this.#dragged = false;
    if (event.target.closest("[data-pan]")) this.#pointers.set(event.pointerId, event);
  }

  #drag(event) {
    const last = this.#pointers.get(event.pointerId);
    const apart = (one, other) => Math.hypot(one.x - other.x, one.y - other.y);
    if (!last || (!this.#dragged && apart(last, event) < DRAG_BEGINS)) return;
    this.#dragged = true;
    this.#pointers.set(event.pointerId, event);
    const other = [...this.#pointers.values()].find((pointer) => pointer !== event);
    if (other) return this.#zoom(apart(event, other) / apart(last, other), other);
    const [from, to] = [last, event].map((pointer) => this.#onMap(pointer));
    this.#show(this.#box[0] + from.x - to.x, this.#box[1] + from.y - to.y, this.#box[2]);
  }

  #click(event) {
    const button = event.target.closest("[data-zoom]");
    if (button) this.#zoom(Number(button.dataset.zoom));
    else if (this.#dragged) event.stopPropagation();
  }

  #wheel(event) {
    if (!event.ctrlKey || !event.target.closest("[data-pan]")) return;
    event.preventDefault();
    this.#zoom(Math.exp(-event.deltaY / 300), event);
  }

  /** Keeps up with a square that the keyboard has reached. */
  #reveal(target) {
    if (!target.closest("[data-pan]") || !target.matches(":focus-visible")) return;
    const { left, top, right, bottom } = target.getBoundingClientRect();
    const [near, far] = [this.#onMap({ x: left, y: top }), this.#onMap({ x: right, y: bottom })];
    const [x, y, width, height] = this.#box;
    this.#show(clamp(x, far.x - width, near.x), clamp(y, far.y - height, near.y), width);
  }
}
