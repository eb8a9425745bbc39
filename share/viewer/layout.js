// Where each row lies. Its y counts from the top of the first row.
import { data, readings, rows, samples, seriesOf, threadRows } from "./data.js";
import { clamp } from "./format.js";
import { state } from "./state.js";

/**
 * @typedef {import("./data.js").Row} Row
 *
 * @typedef {object} Box
 * @property {Row} row
 * @property {number} top
 * @property {number} bottom
 * @property {number} lanes The last one also shows all that is nested deeper.
 * @property {number} laneHeight
 * @property {number} waitsTop These three are -1 where the row has no such strip.
 * @property {number} samplesTop
 * @property {number} trackTop
 * @property {number} trackHeight
 * @property {number} counter
 */

export const GUTTER = 132;
export const AXIS = 26;
export const MARGIN = 10;
export const STRIP = 4;
export const SAMPLE_STRIP = 9;
const MOST_LANES = 10;
const [LANE, TALLEST_LANE, TRACK, ROW_GAP] = [16, 80, 26, 5];

export const layout = {
    /** @type {Box[]} */
    boxes: [],
    /** @type {Map<number, Box>} */
    boxOfLocation: new Map(),
    height: 0,
    /** Of the part that shows time. */
    width: 1,
    visibleHeight: 1,
    scroll: 0,
};

/** @param {Row} row @param {number} top @returns {Box} */
const emptyBox = (row, top) => ({
    row,
    top,
    bottom: top,
    lanes: 0,
    laneHeight: 0,
    waitsTop: -1,
    samplesTop: -1,
    trackTop: -1,
    trackHeight: 0,
    counter: state.counter,
});

/** @param {number} laneHeight */
function nestedBoxes(laneHeight) {
    const trackHeight = Math.max(TRACK, Math.round(laneHeight * 0.8));
    const gap = Math.max(ROW_GAP, Math.round((laneHeight - LANE) * 0.7));
    let y = ROW_GAP;
    /** @param {number} height */
    const take = (height) => (y += height) - height;
    return rows.flatMap((row) => {
        const counters = seriesOf(readings, row).map((series) => series.lane);
        if (row.thread < 0) {
            return counters.map((counter) => {
                const top = take(trackHeight + gap);
                return {
                    ...emptyBox(row, top),
                    bottom: y - gap,
                    trackTop: top,
                    trackHeight,
                    counter,
                };
            });
        }
        const box = {
            ...emptyBox(row, y),
            lanes: Math.min(row.depth, MOST_LANES),
            laneHeight,
            trackHeight,
        };
        take(box.lanes * laneHeight);
        if (state.showsWaits && data.lists.waits.count) box.waitsTop = take(STRIP);
        if (seriesOf(samples, row).length) box.samplesTop = take(SAMPLE_STRIP);
        if (counters.includes(state.counter)) box.trackTop = take(trackHeight);
        box.bottom = take(gap);
        return [box];
    });
}

function fittedBoxes() {
    const step = Math.min((layout.visibleHeight - ROW_GAP) / threadRows.length, TALLEST_LANE);
    const gap = step >= 24 ? 4 : step >= 6 ? 1 : 0;
    return threadRows.map((row, index) => {
        const top = Math.floor(index * step);
        const laneHeight = Math.max(Math.floor((index + 1) * step) - top - gap, 1);
        return { ...emptyBox(row, top), bottom: top + laneHeight, lanes: 1, laneHeight };
    });
}

/** @param {Box[]} boxes */
const heightOf = (boxes) => (boxes.at(-1)?.bottom ?? 0) + ROW_GAP;

export const nestedHeight = () => heightOf(nestedBoxes(LANE));

/** @param {HTMLCanvasElement} canvas */
export function layOut(canvas) {
    layout.width = Math.max(canvas.clientWidth - GUTTER - MARGIN, 1);
    layout.visibleHeight = Math.max(canvas.clientHeight - AXIS, 2 * ROW_GAP);
    let boxes = state.fits ? fittedBoxes() : nestedBoxes(LANE);
    for (let lane = LANE + 2; !state.fits && lane <= TALLEST_LANE; lane += 2) {
        const taller = heightOf(boxes) < layout.visibleHeight ? nestedBoxes(lane) : null;
        if (!taller || heightOf(taller) > layout.visibleHeight) break;
        boxes = taller;
    }
    layout.boxes = boxes;
    layout.boxOfLocation = new Map(boxes.map((box) => [box.row.location, box]));
    layout.height = heightOf(boxes);
}

export const visibleBoxes = () =>
    layout.boxes.filter(
        (box) => box.bottom > layout.scroll && box.top < layout.scroll + layout.visibleHeight,
    );

/** @param {number} time */
export const xOf = (time) =>
    GUTTER + ((time - state.from) / (state.to - state.from)) * layout.width;
/** @param {number} time */
export const clampedX = (time) => clamp(xOf(time), GUTTER - 2, GUTTER + layout.width + 2);
/** @param {number} x */
export const timeAt = (x) => state.from + ((x - GUTTER) / layout.width) * (state.to - state.from);
/** @param {number} y */
export const onCanvas = (y) => y + AXIS - layout.scroll;
