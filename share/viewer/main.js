// Ties the controls to the state, and the state to the drawing.
import { assignColours, readTheme } from "./colours.js";
import {
    calls,
    data,
    readings,
    runEnd,
    runStart,
    samples,
    seriesOf,
    threadRows,
    ticksAt,
} from "./data.js";
import { describeCall, describePoint, locate, showTooltip } from "./details.js";
import { drawTimeline } from "./draw.js";
import { drawOverview } from "./overview.js";
import { clamp, element, printable } from "./format.js";
import { GUTTER, clampedX, layOut, layout, nestedHeight, onCanvas, timeAt } from "./layout.js";
import { drawMatrix } from "./matrix.js";
import { ownTicks, showFacts, showRange, showSummaries } from "./panels.js";
import { nextHit, search } from "./search.js";
import { pan, setRange, state, zoom } from "./state.js";

const timeline = element("timeline", HTMLCanvasElement);
const overviewCanvas = element("overview", HTMLCanvasElement);
const scroller = element("scroller", HTMLDivElement);
const searchBox = element("search", HTMLInputElement);
const matchCount = element("matches", HTMLOutputElement);
const fitsBox = element("fits", HTMLInputElement);
const keysDialog = element("keys", HTMLDialogElement);

let pendingFrame = 0;
let pendingSummary = 0;

function render() {
    pendingFrame = 0;
    layout.scroll = Math.round(scroller.scrollTop);
    drawTimeline(timeline);
    drawOverview(overviewCanvas);
    showRange();
}

let summarised = "";

function summarise() {
    // Making the lists anew would take the keyboard's focus out of them.
    const key = `${state.from} ${state.to} ${document.documentElement.dataset.theme}`;
    if (key !== summarised) showSummaries(find);
    summarised = key;
}

function redraw() {
    pendingFrame ||= requestAnimationFrame(render);
    clearTimeout(pendingSummary);
    pendingSummary = window.setTimeout(summarise, 80);
}

function rearrange() {
    layOut(timeline);
    fitsBox.checked = state.fits;
    element("spacer", HTMLDivElement).style.height =
        `${Math.max(layout.height - layout.visibleHeight, 0)}px`;
    redraw();
}

/** @param {import("./data.js").Row} row */
function reveal(row) {
    if (state.fits && layout.boxes[0].laneHeight < 6) {
        state.fits = false;
        rearrange();
    }
    const box = layout.boxOfLocation.get(row.location);
    if (
        box &&
        (box.top < scroller.scrollTop || box.bottom > scroller.scrollTop + layout.visibleHeight)
    ) {
        scroller.scrollTop = box.top - layout.visibleHeight / 3;
    }
    layout.scroll = Math.round(scroller.scrollTop);
    return box;
}

/** @param {import("./state.js").Spot} spot */
function goTo(spot) {
    const margin = spot.end > spot.start ? spot.end - spot.start : (runEnd - runStart) / 50;
    state.spot = spot;
    setRange(spot.start - margin, spot.end + margin);
    redraw();
    return reveal(spot.row);
}

/** @param {import("./data.js").Place} place */
function linkTo({ rank, thread, start, seconds }) {
    const row = threadRows.find((each) => each.rank === rank && each.thread === thread);
    const [from, to] = [ticksAt(start), ticksAt(start + seconds)];
    return row && to >= runStart - 1 && from <= runEnd + 1
        ? () => void goTo({ row, start: from, end: to })
        : null;
}

/** @param {string} query The same one again clears the search. */
function find(query) {
    searchBox.value = query === searchBox.value ? "" : query;
    searchBox.dispatchEvent(new Event("input"));
}

/** @param {number} direction */
function goToHit(direction) {
    const hit = nextHit(direction);
    if (!hit) return;
    const box = goTo({ row: hit.row, start: calls.start[hit.index], end: calls.end[hit.index] });
    const { left, top } = timeline.getBoundingClientRect();
    matchCount.value = hit.position;
    if (box)
        showTooltip(
            describeCall(hit.row, hit.index),
            left + clampedX(calls.start[hit.index]),
            top + onCanvas(box.bottom) - 12,
        );
}

/**
 * Follows the pointer until it is let go.
 * @param {HTMLElement} target
 * @param {PointerEvent} press
 * @param {(event: PointerEvent) => void} move
 * @param {() => void} [release]
 */
function drag(target, press, move, release) {
    const dragging = new AbortController();
    const { signal } = dragging;
    target.setPointerCapture(press.pointerId);
    target.addEventListener("pointermove", (event) => (move(event), redraw()), { signal });
    target.addEventListener("lostpointercapture", () => (dragging.abort(), release?.(), redraw()), {
        signal,
    });
}

/** @param {PointerEvent} press */
function pressTimeline(press) {
    const [{ from, to }, scroll, start] = [state, scroller.scrollTop, timeAt(press.offsetX)];
    const row =
        press.offsetX < GUTTER && state.fits && locate(press.offsetX, press.offsetY)?.box.row;
    if (press.button !== 0) return;
    showTooltip([]);
    if (row) {
        state.fits = false;
        rearrange();
        reveal(row);
    } else if (press.shiftKey) {
        /** @param {PointerEvent} event */
        const stretch = ({ offsetX }) => {
            state.brush = [Math.min(start, timeAt(offsetX)), Math.max(start, timeAt(offsetX))];
        };
        drag(timeline, press, stretch, () => {
            if (state.brush) setRange(...state.brush);
            state.brush = null;
        });
    } else {
        drag(timeline, press, ({ clientX, clientY }) => {
            const ticks = ((press.clientX - clientX) / layout.width) * (to - from);
            setRange(from + ticks, to + ticks);
            scroller.scrollTop = scroll + press.clientY - clientY;
        });
    }
}

/** @param {PointerEvent} press */
function pressOverview(press) {
    /** @param {number} x */
    const timeOf = (x) => runStart + clamp((x - GUTTER) / layout.width, 0, 1) * (runEnd - runStart);
    const [start, half] = [timeOf(press.offsetX), (state.to - state.from) / 2];
    setRange(start - half, start + half);
    drag(overviewCanvas, press, ({ offsetX }) => {
        const end = timeOf(offsetX);
        if (Math.abs(offsetX - press.offsetX) > 3)
            setRange(Math.min(start, end), Math.max(start, end));
    });
}

/** @param {WheelEvent} event */
function turnWheel(event) {
    if (event.offsetX < GUTTER || event.altKey) return;
    event.preventDefault();
    const pixels = event.deltaMode ? 30 : 1;
    if (event.shiftKey || Math.abs(event.deltaX) > Math.abs(event.deltaY)) {
        pan(((event.deltaX || event.deltaY) * pixels) / layout.width);
    } else {
        zoom(
            Math.exp(event.deltaY * pixels * (event.ctrlKey ? 0.01 : 0.0025)),
            timeAt(event.offsetX),
        );
    }
    showTooltip([]);
    redraw();
}

/** @type {[keys: string[], action: () => void][]} */
const SHORTCUTS = [
    [["+", "=", "w"], () => zoom(0.6)],
    [["-", "_", "s"], () => zoom(1 / 0.6)],
    [["arrowleft", "a"], () => pan(-0.2)],
    [["arrowright", "d"], () => pan(0.2)],
    [["arrowup"], () => scroller.scrollBy(0, -80)],
    [["arrowdown"], () => scroller.scrollBy(0, 80)],
    [["0"], () => setRange(runStart, runEnd)],
    [["f"], () => fitsBox.click()],
    [["/"], () => searchBox.select()],
    [["n"], () => goToHit(1)],
    [["p"], () => goToHit(-1)],
    [["?"], () => keysDialog.showModal()],
    [["escape"], () => (find(""), scroller.focus())],
];

/** @param {string} key */
function act(key) {
    const action = SHORTCUTS.find(([keys]) => keys.includes(key))?.[1];
    if (!action) return false;
    showTooltip([]);
    action();
    redraw();
    return true;
}

/** @param {KeyboardEvent} event */
function pressKey(event) {
    const isTyping = event.target === searchBox || event.target instanceof HTMLSelectElement;
    if (event.ctrlKey || event.metaKey || event.altKey || keysDialog.open) return;
    if (event.target === searchBox && event.key === "Enter") {
        event.preventDefault();
        goToHit(event.shiftKey ? -1 : 1);
    } else if ((!isTyping || event.key === "Escape") && act(event.key.toLowerCase())) {
        event.preventDefault();
    }
}

/** @param {boolean} isDark */
function setTheme(isDark) {
    document.documentElement.dataset.theme = isDark ? "dark" : "light";
    element("theme", HTMLButtonElement).textContent = isDark ? "Light" : "Dark";
    readTheme();
    drawMatrix();
    redraw();
}

function offerCounters() {
    const choice = element("counter", HTMLSelectElement);
    const counters = new Set(
        threadRows.flatMap((row) => seriesOf(readings, row).map((series) => series.lane)),
    );
    for (const counter of counters)
        choice.add(new Option(printable(data.counters[counter].name), String(counter)));
    choice.add(new Option("No counter", "-1"));
    choice.hidden = !counters.size;
    state.counter = Number(choice.value);
    choice.onchange = () => {
        state.counter = Number(choice.value);
        state.fits &&= state.counter < 0;
        rearrange();
    };
}

function listen() {
    const switches = /** @type {const} */ ([
        ["fits", "fits"],
        ["shows-messages", "showsMessages"],
        ["shows-waits", "showsWaits"],
        ["shows-path", "showsPath"],
    ]);
    for (const [id, name] of switches) {
        const box = element(id, HTMLInputElement);
        box.checked = state[name];
        box.onchange = () => ((state[name] = box.checked), rearrange());
    }
    for (const [id, key] of Object.entries({
        "zoom-in": "+",
        "zoom-out": "-",
        "zoom-all": "0",
        help: "?",
    })) {
        element(id, HTMLButtonElement).onclick = () => act(key);
    }
    element("theme", HTMLButtonElement).onclick = () =>
        setTheme(document.documentElement.dataset.theme !== "dark");
    searchBox.oninput = () => {
        matchCount.value = search(searchBox.value);
        showTooltip([]);
        redraw();
    };
    timeline.onpointerdown = pressTimeline;
    timeline.onpointermove = ({ buttons, offsetX, offsetY, clientX, clientY }) =>
        showTooltip(buttons ? [] : describePoint(offsetX, offsetY), clientX, clientY);
    timeline.onpointerleave = () => showTooltip([]);
    timeline.ondblclick = ({ offsetX, offsetY }) => {
        const { box, call } = locate(offsetX, offsetY) ?? {};
        if (box && call)
            goTo({ row: box.row, start: calls.start[call.index], end: calls.end[call.index] });
    };
    timeline.addEventListener("wheel", turnWheel, { passive: false });
    overviewCanvas.onpointerdown = pressOverview;
    scroller.onscroll = redraw;
    document.onkeydown = pressKey;
    new ResizeObserver(() => (rearrange(), drawMatrix())).observe(scroller);
}

function setUp() {
    // A function that is sampled often earns a colour by the time that its samples stand for.
    const ticks = ownTicks(runStart, runEnd);
    const total = ticks.reduce((sum, own) => sum + own, 0);
    const shares = new Float64Array(ticks.length);
    for (const context of samples.details[0])
        shares[data.contexts[context][0] + 1] += 1 / samples.start.length;
    assignColours(ticks.map((own, i) => Math.max(own, shares[i] > 0.1 ? shares[i] * total : 0)));
    showFacts(linkTo);
    offerCounters();
    const prefersDark = matchMedia("(prefers-color-scheme: dark)");
    prefersDark.onchange = () => setTheme(prefersDark.matches);
    setTheme(prefersDark.matches);
    state.fits = nestedHeight() > 1.5 * timeline.clientHeight;
    listen();
    rearrange();
    summarise();
}

setUp();
