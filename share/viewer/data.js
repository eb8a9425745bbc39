// The trace, as src/analysis/page wrote it. Times are in ticks since `origin`.
import { asAmount, asBytes, element } from "./format.js";

/**
 * @typedef {{rank: number, thread: number, start: number, seconds: number}} Place
 * @typedef {{kind: string, text: string, place: Place | null}} Note
 * @typedef {[region: number, caller: string, file: string, line: number]} Site
 * @typedef {{name: string, unit: string, host: string | null, isTotal: boolean}} Counter
 * @typedef {{count: number, offered: number, level: number, details: number, digits: string}} Encoded
 * @typedef {"calls" | "sums" | "messages" | "waits" | "samples" | "counters" | "marks" | "path"} ListName
 *
 * @typedef {object} Data
 * @property {string} program
 * @property {string} trace As a word of a command.
 * @property {number} seconds Of the whole run, as are the next three.
 * @property {number} events
 * @property {number} ranks
 * @property {{parallel_efficiency: number, load_balance: number} | null} efficiency
 * @property {boolean} isPart
 * @property {number} origin In seconds since the start of the trace.
 * @property {number} ticksPerSecond
 * @property {Note[]} findings
 * @property {Note[]} notes
 * @property {Note[]} stands
 * @property {[location: number, rank: number, thread: number, process: string, name: string,
 *     host: string, end: string, first: number, last: number][]} rows
 * @property {Record<number, [name: string, kind: string]>} regions
 * @property {Record<number, Site>} sites
 * @property {Record<number, Site>} contexts
 * @property {Record<number, [string]>} communicators
 * @property {Record<number, [string]>} reasons
 * @property {number[]} absentSites Those that stand for idleness and for a pause.
 * @property {string[]} waitKinds
 * @property {Counter[]} counters
 * @property {{side: number, ranksPerCell: number, cells: [number, number, number][]}} matrix
 * @property {Record<ListName, Encoded>} lists
 *
 * @typedef {{lane: number, first: number, end: number}} Series A row's items in one lane, by start.
 *
 * @typedef {object} List src/analysis/page/timeline.h says what the lanes and details are.
 * @property {Float64Array} start
 * @property {Float64Array} end
 * @property {Float64Array} reach The latest end of an item and those before it in its series.
 * @property {Float64Array[]} details
 * @property {Map<number, Series[]>} series By location.
 *
 * @typedef {object} Row
 * @property {number} location
 * @property {number} rank
 * @property {number} thread -1 for the counters of a host.
 * @property {string} process
 * @property {string} label
 * @property {string} name
 * @property {string} host
 * @property {string} end How its process ended, unless it finished.
 * @property {number} first
 * @property {number} last
 * @property {number} depth How many lanes its calls take.
 */

/** @type {Data} */
export const data = JSON.parse(element("data", HTMLScriptElement).text);

const DIGIT_OF = new Uint8Array(128);
[..."ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"].forEach((letter, digit) => {
    DIGIT_OF[letter.charCodeAt(0)] = digit;
});

/**
 * @param {Encoded} encoded
 * @param {number} unit The ticks in one step of its times.
 * @returns {List}
 */
function decode({ count, details: detailCount, digits }, unit = 1) {
    const letters = new TextEncoder().encode(digits);
    let at = 0;
    const next = () => {
        for (let number = 0, weight = 1; ; weight *= 32) {
            const digit = DIGIT_OF[letters[at++]];
            number += (digit & 31) * weight;
            if (!(digit & 32)) return number;
        }
    };
    const column = () => new Float64Array(count);
    const [start, end, reach] = [column(), column(), column()];
    const details = Array.from({ length: detailCount }, column);
    /** @type {Map<number, Series[]>} */
    const series = new Map();
    for (let i = 0; i < count;) {
        const location = next();
        const one = { lane: next(), first: i, end: i + next() };
        if (!series.get(location)?.push(one)) series.set(location, [one]);
        for (let time = 0, latest = 0; i < one.end; i++) {
            start[i] = time += next() * unit;
            end[i] = time + next() * unit;
            reach[i] = latest = Math.max(latest, end[i]);
            for (let j = 0; j < detailCount; j++) details[j][i] = next();
        }
    }
    return { start, end, reach, details, series };
}

export const binTicks = 2 ** data.lists.sums.level;
export const calls = decode(data.lists.calls);
export const sums = decode(data.lists.sums, binTicks);
export const messages = decode(data.lists.messages);
export const waits = decode(data.lists.waits);
export const samples = decode(data.lists.samples);
export const readings = decode(data.lists.counters);
export const marks = decode(data.lists.marks);
export const path = decode(data.lists.path);

export const readingValues = new Float32Array(Uint32Array.from(readings.details[0]).buffer);
export const regionOfCall = Uint32Array.from(calls.details[0]).map((site) => data.sites[site][0]);
export const regionCount = 1 + Object.keys(data.regions).reduce((a, b) => Math.max(a, +b), 0);
export const absentRegions = data.absentSites.map((site) => data.sites[site][0]);

/** @param {List} list @param {{location: number}} row */
export const seriesOf = (list, row) => list.series.get(row.location) ?? [];

const threaded = new Set(data.rows.filter((row) => row[2] > 0).map((row) => row[1]));

/** @type {Row[]} */
export const rows = data.rows.map(([location, rank, thread, own, name, host, end, first, last]) => {
    const process = own || `rank ${rank}`;
    const label = thread < 0 ? host : threaded.has(rank) ? `${process}, thread ${thread}` : process;
    const lanes = [...seriesOf(calls, { location }), ...seriesOf(sums, { location })];
    const depth = 1 + lanes.reduce((deepest, series) => Math.max(deepest, series.lane), 0);
    return { location, rank, thread, process, label, name, host, end, first, last, depth };
});
export const threadRows = rows.filter((row) => row.thread >= 0);
export const rowOfLocation = new Map(rows.map((row) => [row.location, row]));

const lived = rows.filter((row) => row.last > 0);
export const runStart = lived.reduce(
    (time, row) => Math.min(time, row.first),
    lived[0]?.first ?? 0,
);
export const lastEvent = lived.reduce((time, row) => Math.max(time, row.last), runStart + 1);
// A job that did not finish gets room to show the calls that it was left in.
const isUnfinished = lived.some((row) => row.end && row.last === lastEvent) && !data.isPart;
export const runEnd = lastEvent + (isUnfinished ? Math.ceil((lastEvent - runStart) / 3) : 0);

// A bin may stick out of its thread's life, and its sum lies in the part that does not.
for (const row of rows) {
    for (const { first, end } of seriesOf(sums, row)) {
        for (let i = first; i < end; i++) {
            sums.start[i] = Math.max(sums.start[i], row.first);
            sums.end[i] = Math.max(Math.min(sums.end[i], row.last), sums.start[i] + 1);
        }
    }
}

/**
 * The items of a series that may touch the time from `from` to `to`.
 * @param {List} list
 * @param {Series} series
 * @param {number} from
 * @param {number} to
 * @returns {[first: number, end: number]}
 */
export function touching(list, series, from, to) {
    /** @param {(index: number) => boolean} isPast */
    const firstThat = (isPast) => {
        let [low, high] = [series.first, series.end];
        while (low < high) {
            const middle = (low + high) >>> 1;
            if (isPast(middle)) high = middle;
            else low = middle + 1;
        }
        return low;
    };
    return [firstThat((i) => list.reach[i] >= from), firstThat((i) => list.start[i] > to)];
}

/**
 * Visits a row's items that touch a time.
 * @param {List} list
 * @param {Row} row
 * @param {number} from
 * @param {number} to
 * @param {(index: number, lane: number) => void} visit
 */
export function eachItem(list, row, from, to, visit) {
    for (const series of seriesOf(list, row)) {
        const [first, end] = touching(list, series, from, to);
        for (let i = first; i < end; i++) if (list.end[i] >= from) visit(i, series.lane);
    }
}

export const [CUT_SHORT, FAILED] = [1, 2];

/**
 * The calls that had not returned when a row's record ended, from the outside in.
 * @param {Row} row
 */
export function openCalls(row) {
    /** @type {number[]} */
    const open = [];
    eachItem(
        calls,
        row,
        row.last - 1,
        row.last,
        (i) => calls.details[3][i] & CUT_SHORT && open.push(i),
    );
    return open;
}

/** @param {number} ticks */
export const secondsOf = (ticks) => ticks / data.ticksPerSecond;
/** @param {number} ticks */
export const clockOf = (ticks) => data.origin + secondsOf(ticks);
/** @param {number} clock */
export const ticksAt = (clock) => (clock - data.origin) * data.ticksPerSecond;

/** @param {Site} site */
export const regionName = (site) => data.regions[site[0]][0];
/** @param {Site} site */
export const shortLine = ([, , file, line]) => (line ? `${file.split("/").pop()}:${line}` : "");

/**
 * A total is drawn as its rate, and that of joules is watts.
 * @param {Counter} counter
 * @param {number} value
 */
export function asReading({ unit, isTotal }, value) {
    const per = isTotal ? "/s" : "";
    if (isTotal && unit === "J") return `${asAmount(value)} W`;
    if (isTotal && (unit === "s" || unit === "ns")) {
        return `${(value * (unit === "s" ? 100 : 1e-7)).toFixed(0)}% of the time`;
    }
    if (unit === "B" || unit === "bytes") return asBytes(value) + per;
    return `${asAmount(value)}${unit && unit !== "#" ? ` ${unit}` : ""}${per}`;
}
