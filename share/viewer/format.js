// Figures as words, and elements. Text from the trace reaches the page only as text nodes.

/**
 * Three digits, in the first of the units, each 1000 times the one before, that fits.
 * @param {number} value
 * @param {string[]} units
 */
function scaled(value, units) {
    let unit = 0;
    for (; Math.abs(value) >= 999.5 && unit + 1 < units.length; unit++) value /= 1000;
    const digits = Math.abs(value) >= 999.5 ? value.toFixed(0) : Number(value.toPrecision(3));
    return `${digits}${units[unit]}`;
}

/** @param {number} seconds */
export const asDuration = (seconds) => scaled(seconds * 1e9, [" ns", " µs", " ms", " s"]);
/** @param {number} bytes */
export const asBytes = (bytes) => scaled(bytes, [" B", " kB", " MB", " GB", " TB"]);
/** @param {number} amount */
export const asAmount = (amount) => scaled(amount, ["", " k", " M", " G", " T"]);
/** @param {number} count */
export const asInteger = (count) => Math.round(count).toLocaleString("en-US");
/** @param {number} share */
export const asPercent = (share) => `${(100 * share).toFixed(share < 0.0995 ? 1 : 0)}%`;
/** @param {number} count @param {string} noun */
export const asCount = (count, noun) => `${asInteger(count)} ${noun}${count === 1 ? "" : "s"}`;

/**
 * A time with enough digits to tell it from one that is `step` seconds away.
 * @param {number} seconds
 * @param {number} step
 * @param {number} largest The latest time shown beside it, which decides the unit.
 */
export function asTime(seconds, step, largest) {
    const [factor, unit] = largest >= 1 ? [1, "s"] : largest >= 1e-3 ? [1e3, "ms"] : [1e6, "µs"];
    const decimals = Math.ceil(-Math.log10(step * factor) - 1e-6);
    return `${(seconds * factor).toFixed(clamp(decimals, 0, 10))} ${unit}`;
}

/** @param {number} value @param {number} least @param {number} most */
export const clamp = (value, least, most) => Math.max(least, Math.min(value, most));

/**
 * Replaces what would be invisible, or would turn the text around it round.
 * @param {string} text
 */
export const printable = (text) => text.replace(/[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu, "\ufffd");

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} className
 * @param {...(string | Node)} children
 */
export function make(tag, className, ...children) {
    const made = document.createElement(tag);
    made.className = className;
    made.append(...children.map((child) => (typeof child === "string" ? printable(child) : child)));
    return made;
}

/**
 * @template {HTMLElement} Kind
 * @param {string} id
 * @param {new () => Kind} kind
 */
export function element(id, kind) {
    const found = document.getElementById(id);
    if (!(found instanceof kind)) throw new Error(`the page has no ${id}`);
    return found;
}

/** @param {string} colour */
export function swatch(colour) {
    const made = make("span", "swatch");
    made.style.background = colour;
    return made;
}

/**
 * Sizes a canvas to its box and clears it.
 * @param {HTMLCanvasElement} canvas
 */
export function freshContext(canvas) {
    const width = Math.round(canvas.clientWidth * devicePixelRatio);
    const height = Math.round(canvas.clientHeight * devicePixelRatio);
    if (canvas.width !== width || canvas.height !== height) {
        [canvas.width, canvas.height] = [width, height];
    }
    const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
    context.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
    context.clearRect(0, 0, canvas.clientWidth, canvas.clientHeight);
    context.font = `11px ${getComputedStyle(canvas).fontFamily}`;
    context.textBaseline = "middle";
    context.textAlign = "left";
    context.imageSmoothingEnabled = false;
    return context;
}
