// What lies under the pointer, and the tooltip that tells of it.
import { colourOf } from "./colours.js";
import {
    CUT_SHORT,
    FAILED,
    asReading,
    binTicks,
    openCalls,
    calls,
    clockOf,
    data,
    eachItem,
    marks,
    messages,
    readings,
    readingValues,
    regionName,
    regionOfCall,
    rowOfLocation,
    samples,
    secondsOf,
    shortLine,
    sums,
    waits,
} from "./data.js";
import { drawn, endsOf } from "./arrows.js";
import {
    asBytes,
    asCount,
    asDuration,
    asPercent,
    asTime,
    clamp,
    element,
    make,
    swatch,
} from "./format.js";
import { AXIS, GUTTER, layout, timeAt } from "./layout.js";
import { state } from "./state.js";

/**
 * @typedef {import("./data.js").Row} Row
 * @typedef {import("./data.js").Site} Site
 * @typedef {import("./data.js").List} List
 */

const tooltip = element("tooltip", HTMLDivElement);

/** @param {string} title @param {string | null} colour @param {...string} lines */
const part = (title, colour, ...lines) =>
    make(
        "div",
        "",
        make("b", "", ...(colour ? [swatch(colour)] : []), title),
        ...lines.filter(Boolean).map((line) => make("p", "", line)),
    );

/** @param {Site} site */
const sourceOf = ([, caller, file, line]) =>
    [line ? `${file}:${line}` : "", caller ? `called from ${caller}` : ""]
        .filter(Boolean)
        .join(", ");

/** @param {Site | undefined} site */
const briefly = (site) => (site ? `${regionName(site)} ${shortLine(site)}`.trim() : "");

/** @param {List} list @param {number} index */
const lengthOf = (list, index) => asDuration(secondsOf(list.end[index] - list.start[index]));

/** @param {number} time */
const timeText = (time) =>
    asTime(clockOf(time), secondsOf(state.to - state.from) / 1000, clockOf(state.to));

/**
 * Of the items that touch a time, the one that `score` rates highest. A negative score rules one out.
 * @param {List} list
 * @param {Row} row
 * @param {number} from
 * @param {number} to
 * @param {(index: number, lane: number) => number} score
 */
function best(list, row, from, to, score = (i) => list.end[i] - list.start[i]) {
    const found = { index: -1, lane: -1, score: 0 };
    eachItem(list, row, from, to, (index, lane) => {
        const rating = score(index, lane);
        if (rating >= found.score) Object.assign(found, { index, lane, score: rating });
    });
    return found.index < 0 ? null : found;
}

/** @param {Row} row @param {number} index */
export function describeCall(row, index) {
    const [site, , count, flags] = calls.details.map((column) => column[index]);
    const { start, end } = calls;
    const parts = [
        part(
            regionName(data.sites[site]),
            colourOf(regionOfCall[index]),
            `${lengthOf(calls, index)} from ${timeText(start[index])}, on ${row.label}`,
            sourceOf(data.sites[site]),
            count > 1 ? `Stands for ${asCount(count, "poll")} that found nothing` : "",
            flags & CUT_SHORT ? "Had not returned when the record ended" : "",
            flags & FAILED ? "Returned an error" : "",
        ),
    ];
    const wait = best(waits, row, start[index], end[index], (i) =>
        waits.start[i] >= start[index] && waits.end[i] <= end[index]
            ? waits.end[i] - waits.start[i]
            : -1,
    );
    return wait && data.regions[regionOfCall[index]][1] !== "user"
        ? [...parts, describeWait(wait)]
        : parts;
}

/** @param {{index: number, lane: number}} wait */
function describeWait({ index, lane }) {
    const cause = rowOfLocation.get(waits.details[0][index])?.label ?? "a rank that is not shown";
    const site = briefly(data.sites[waits.details[1][index] - 1]);
    return part(
        `Waited ${lengthOf(waits, index)}: ${data.waitKinds[lane]}`,
        null,
        `for ${cause}${site && `, ${site}`}`,
    );
}

/**
 * The summed calls in the bins that touch a pixel.
 * @param {Row} row
 * @param {number} x
 * @param {number} outer
 * @param {number} inner
 */
function describeSums(row, x, outer, inner) {
    /** @type {Map<number, {count: number, ticks: number}>} */
    const found = new Map();
    let [from, to] = [timeAt(x - 1), timeAt(x + 1)];
    eachItem(sums, row, from, to, (i, lane) => {
        if (lane < outer || lane > inner) return;
        const [region, , count, ticks] = sums.details.map((column) => column[i]);
        const sum = found.get(region) ?? { count: 0, ticks: 0 };
        found.set(region, { count: sum.count + count, ticks: sum.ticks + ticks });
    });
    [from, to] = [Math.floor(from / binTicks) * binTicks, Math.ceil(to / binTicks) * binTicks];
    const longest = [...found].sort((a, b) => b[1].ticks - a[1].ticks).slice(0, 4);
    return longest.map(([region, { count, ticks }]) => {
        const sites = Object.values(data.sites).filter((site) => site[0] === region);
        const lines = sites.map(shortLine).filter(Boolean);
        const share = `${asPercent(ticks / (to - from))} of these ${asDuration(secondsOf(to - from))}`;
        return part(
            data.regions[region][0],
            colourOf(region),
            `${asCount(count, "short call")}, ${share} on ${row.label}`,
            lines.slice(0, 3).join(", ") +
                (lines.length > 3 ? ` and ${lines.length - 3} more` : ""),
        );
    });
}

/** @param {number} x @param {number} y */
function describeArrow(x, y) {
    const arrow = drawn.arrows.find((each) => {
        const [x0, y0, x1, y1] = endsOf(each);
        const along =
            ((x - x0) * (x1 - x0) + (y - y0) * (y1 - y0)) / ((x1 - x0) ** 2 + (y1 - y0) ** 2);
        const share = clamp(along || 0, 0, 1);
        return Math.hypot(x0 + share * (x1 - x0) - x, y0 + share * (y1 - y0) - y) < 2.5;
    });
    if (!arrow) return [];
    const [, site, tag, bytes] = messages.details.map((column) => column[arrow.index]);
    return [
        part(
            `Message of ${asBytes(bytes)}`,
            null,
            `from ${arrow.from.row.label} to ${arrow.to.row.label}, ${lengthOf(messages, arrow.index)} from send to receive`,
            `tag ${tag} on ${data.communicators[arrow.lane][0]}`,
            briefly(data.sites[site - 1]),
        ),
    ];
}

/**
 * @param {number} x On the canvas, as is y.
 * @param {number} y
 */
export function locate(x, y) {
    const down = y - AXIS + layout.scroll;
    const box =
        y < AXIS ? undefined : layout.boxes.find((each) => down >= each.top && down < each.bottom);
    if (!box) return null;
    const lane = Math.floor((down - box.top) / box.laneHeight);
    const inner = lane === box.lanes - 1 ? Infinity : lane;
    const [time, from, to] = [x, x - 1, x + 1].map(timeAt);
    /** @param {number} start @param {number} end */
    const deepest = (start, end) =>
        best(calls, box.row, start, end, (i, depth) =>
            depth < lane || depth > inner
                ? -1
                : depth + 1 - 1 / (2 + calls.end[i] - calls.start[i]),
        );
    const open =
        box.row.end && time > box.row.last ? openCalls(box.row).slice(lane, inner + 1) : [];
    const stuck = open.length ? { index: open[open.length - 1], lane } : null;
    const call = lane < box.lanes ? (stuck ?? deepest(time, time) ?? deepest(from, to)) : null;
    return { box, down, lane, inner, time, call };
}

/** @param {NonNullable<ReturnType<typeof locate>>} found @param {number} x */
function describeStrips({ box, down, time }, x) {
    const { row } = box;
    const [from, to] = [x - 3, x + 3].map(timeAt);
    if (box.trackTop >= 0 && down >= box.trackTop) {
        const counter = data.counters[box.counter];
        const reading = best(readings, row, time, time, (_, lane) =>
            lane === box.counter ? 1 : -1,
        );
        if (!reading) return [];
        const value = asReading(counter, readingValues[reading.index]);
        return [
            part(
                `${counter.name}: ${value}`,
                null,
                `over ${lengthOf(readings, reading.index)} on ${row.label}`,
            ),
        ];
    }
    if (box.samplesTop >= 0 && down >= box.samplesTop) {
        const sample = best(
            samples,
            row,
            from,
            to,
            (i) => 1 / (1 + Math.abs(samples.start[i] - time)),
        );
        const site = sample && data.contexts[samples.details[0][sample.index]];
        return site
            ? [part(`Sample in ${regionName(site)}`, colourOf(site[0]), sourceOf(site))]
            : [];
    }
    const wait = best(waits, row, from, to);
    return wait ? [describeWait(wait)] : [];
}

/** @param {number} x @param {number} y */
export function describePoint(x, y) {
    const found = locate(x, y);
    if (!found) return x < GUTTER ? [] : describeArrow(x, y);
    const { box, lane, inner, time, call } = found;
    const { row } = box;
    if (x < GUTTER) return [part(row.label, null, row.name, row.host && `on ${row.host}`, row.end)];
    if (!(lane < box.lanes)) return [...describeStrips(found, x), ...describeArrow(x, y)];
    const isWide = call && calls.end[call.index] - calls.start[call.index] > timeAt(x + 3) - time;
    const parts = [
        ...(call ? describeCall(row, call.index) : []),
        ...describeSums(row, x, isWide ? call.lane + 1 : lane, inner),
    ];
    if (!parts.length && lane === 0 && time >= row.first && time <= row.last) {
        const next = best(calls, row, time, state.to, (i) =>
            calls.start[i] < time ? -1 : 1 / (1 + calls.start[i] - time),
        );
        const site = next && briefly(data.sites[calls.details[0][next.index]]);
        parts.push(
            part(
                "Computation",
                colourOf(-1),
                `at ${timeText(time)} on ${row.label}`,
                site ? `before ${site}` : "",
            ),
        );
    }
    const mark = best(marks, row, timeAt(x - 2), timeAt(x + 1), (_, isGap) => isGap);
    if (mark?.lane)
        parts.push(
            part("Events are missing here", null, data.reasons[marks.details[0][mark.index]][0]),
        );
    else if (mark)
        parts.push(part(`The tracer wrote its journal for ${lengthOf(marks, mark.index)}`, null));
    return [...parts, ...describeArrow(x, y)];
}

/**
 * @param {HTMLElement[]} parts None hides the tooltip.
 * @param {number} x In the window, as is y.
 * @param {number} y
 */
export function showTooltip(parts, x = 0, y = 0) {
    tooltip.replaceChildren(...parts);
    tooltip.hidden = !parts.length;
    if (tooltip.hidden) return;
    tooltip.style.left = "0";
    const { offsetWidth: width, offsetHeight: height } = tooltip;
    tooltip.style.left = `${clamp(x + 14, 4, innerWidth - width - 4)}px`;
    tooltip.style.top = `${y + 18 + height > innerHeight ? Math.max(y - height - 10, 4) : y + 18}px`;
}
