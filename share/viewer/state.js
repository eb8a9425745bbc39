// What the user has chosen to see.
import { runEnd, runStart } from "./data.js";
import { clamp } from "./format.js";

/** @typedef {{row: import("./data.js").Row, start: number, end: number}} Spot */

export const state = {
    from: runStart,
    to: runEnd,
    fits: false,
    showsMessages: true,
    showsWaits: true,
    showsPath: false,
    counter: -1,
    /** @type {Set<number> | null} The regions that the search finds. */
    found: null,
    /** @type {Spot | null} What a finding or the search points at. */
    spot: null,
    /** @type {[number, number] | null} A range that is being dragged out. */
    brush: null,
};

const SHORTEST_VIEW = 10;

/** @param {number} from @param {number} to */
export function setRange(from, to) {
    const length = Math.min(Math.max(to - from, SHORTEST_VIEW), runEnd - runStart);
    state.from = clamp((from + to - length) / 2, runStart, runEnd - length);
    state.to = state.from + length;
}

/**
 * @param {number} factor Above 1 to zoom out.
 * @param {number} fixed The time that stays in its place.
 */
export function zoom(factor, fixed = (state.from + state.to) / 2) {
    factor = Math.max(factor, SHORTEST_VIEW / (state.to - state.from));
    setRange(fixed - (fixed - state.from) * factor, fixed + (state.to - fixed) * factor);
}

/** @param {number} share Of the visible range. */
export function pan(share) {
    const ticks = share * (state.to - state.from);
    setRange(state.from + ticks, state.to + ticks);
}
