// Draws the timeline.
import { drawArrows } from "./arrows.js";
import { colourOf, inkOn, slotOf, theme } from "./colours.js";
import {
    asReading,
    calls,
    clockOf,
    data,
    eachItem,
    marks,
    openCalls,
    path,
    regionName,
    readings,
    readingValues,
    regionOfCall,
    samples,
    secondsOf,
    shortLine,
    ticksAt,
    waits,
} from "./data.js";
import { asTime, freshContext, printable } from "./format.js";
import {
    AXIS,
    GUTTER,
    SAMPLE_STRIP,
    STRIP,
    clampedX,
    layout,
    onCanvas,
    visibleBoxes,
    xOf,
} from "./layout.js";
import { Coverage, Raster, coverRow } from "./raster.js";
import { state } from "./state.js";

/**
 * @typedef {import("./layout.js").Box} Box
 * @typedef {CanvasRenderingContext2D} Pen
 */

const MOST_JOINED_STRETCHES = 300;
const LETTER_WIDTH = 6.2;

/** @param {Pen} pen @param {string} text @param {number} x @param {number} y @param {number} room */
function write(pen, text, x, y, room) {
    const letters = [...printable(text)];
    const fit = Math.floor(room / LETTER_WIDTH);
    pen.fillText(
        letters.length > fit ? `${letters.slice(0, fit - 1).join("")}…` : letters.join(""),
        x,
        y,
        room,
    );
}

/** @param {Pen} pen */
function drawAxis(pen) {
    const rough = (secondsOf(state.to - state.from) * 120) / layout.width;
    const power = 10 ** Math.floor(Math.log10(rough));
    const step = power * ([1, 2, 5].find((factor) => power * factor >= rough) ?? 10);
    const first = Math.ceil(clockOf(state.from) / step);
    for (let i = 0; i < 50 && (first + i) * step <= clockOf(state.to); i++) {
        const x = Math.round(xOf(ticksAt((first + i) * step)));
        const label = asTime((first + i) * step, step, clockOf(state.to));
        pen.fillStyle = theme.line;
        pen.fillRect(x, 6, 1, AXIS + Math.min(layout.visibleHeight, layout.height) - 6);
        pen.fillStyle = theme.quiet;
        if (x + pen.measureText(label).width < GUTTER + layout.width)
            pen.fillText(label, x + 4, 13);
    }
}

/** @param {Pen} pen @param {Box[]} boxes */
function drawCalls(pen, boxes) {
    const raster = new Raster(layout.width, layout.visibleHeight, state.from, state.to);
    // Rows that share a pixel are averaged.
    for (let first = 0, end = 0; first < boxes.length; first = end) {
        const { top, lanes, laneHeight } = boxes[first];
        while (boxes[end]?.top === top) end++;
        for (let lane = 0; lane < lanes; lane++) {
            for (const { row } of boxes.slice(first, end)) {
                coverRow(
                    raster.coverage,
                    row,
                    lane,
                    lane + 1 < lanes ? lane : Infinity,
                    1 / (end - first),
                );
            }
            raster.paint(
                top + lane * laneHeight - layout.scroll,
                laneHeight - (lane + 1 < lanes ? 1 : 0),
            );
        }
    }
    raster.drawOn(pen, GUTTER, AXIS);
}

/** @param {Pen} pen @param {Box} box */
function drawNames(pen, box) {
    const shortest = (5 * (state.to - state.from)) / layout.width;
    eachItem(calls, box.row, state.from, state.to, (i, lane) => {
        // A lane that holds deeper ones too would carry names that are covered up.
        if (calls.end[i] - calls.start[i] < shortest || lane >= box.lanes) return;
        if (lane === box.lanes - 1 && box.row.depth > box.lanes) return;
        const [left, right] = [clampedX(calls.start[i]), clampedX(calls.end[i])];
        const top = onCanvas(box.top + lane * box.laneHeight);
        pen.fillStyle = theme.surface;
        pen.fillRect(left - 0.25, top, 0.5, box.laneHeight);
        if (right - left < 34 || box.laneHeight < 12) return;
        const name = data.regions[regionOfCall[i]][0];
        const line = shortLine(data.sites[calls.details[0][i]]);
        const hasRoom = (name.length + line.length + 4) * LETTER_WIDTH < right - left;
        pen.fillStyle = inkOn(slotOf[regionOfCall[i] + 1]);
        write(
            pen,
            hasRoom ? `${name}  ${line}` : name,
            left + 5,
            top + box.laneHeight / 2,
            right - left - 8,
        );
    });
}

/** @param {Pen} pen @param {Box} box */
function drawStrips(pen, box) {
    const { row } = box;
    if (box.waitsTop >= 0) {
        const coverage = new Coverage(layout.width, 1, state.from, state.to);
        eachItem(waits, row, state.from, state.to, (i) =>
            coverage.add(waits.start[i], waits.end[i], 0, 1),
        );
        const shades = coverage.total().map((share) => Math.round(Math.min(share, 1) * 8) / 8);
        pen.fillStyle = theme.alarm;
        for (let left = 0, right = 0; left < layout.width; left = right) {
            while (right < layout.width && shades[right] === shades[left]) right++;
            pen.globalAlpha = Math.max(shades[left], 0);
            if (shades[left] > 0)
                pen.fillRect(GUTTER + left, onCanvas(box.waitsTop) + 1, right - left, STRIP - 1);
        }
        pen.globalAlpha = 1;
    }
    let lastX = -1;
    if (box.samplesTop >= 0) {
        eachItem(samples, row, state.from, state.to, (i) => {
            const x = Math.round(xOf(samples.start[i]));
            const region = data.contexts[samples.details[0][i]][0];
            if (x === lastX || (state.found && !state.found.has(region))) return;
            pen.fillStyle = colourOf(region);
            pen.fillRect((lastX = x) - 1, onCanvas(box.samplesTop) + 2, 2, SAMPLE_STRIP - 2);
        });
    }
    const height = box.lanes * box.laneHeight;
    eachItem(marks, row, state.from, state.to, (i, isGap) => {
        const left = clampedX(marks.start[i]);
        pen.fillStyle = isGap ? theme.alarm : theme.quiet;
        pen.fillRect(
            left,
            onCanvas(box.top),
            isGap ? 2 : clampedX(marks.end[i]) - left,
            isGap ? height : 2,
        );
    });
}

/** @param {Box} box */
function trackOf({ row, counter }) {
    const coverage = new Coverage(layout.width, 2, state.from, state.to);
    eachItem(readings, row, state.from, state.to, (i, lane) => {
        if (lane !== counter) return;
        coverage.add(readings.start[i], readings.end[i], 0, readingValues[i]);
        coverage.add(readings.start[i], readings.end[i], 1, 1);
    });
    const totals = coverage.total();
    return Float64Array.from({ length: layout.width }, (_, x) =>
        totals[2 * x + 1] > 1e-3 ? Math.max(totals[2 * x] / totals[2 * x + 1], 0) : 0,
    );
}

/**
 * The tracks of one counter share their scale.
 * @param {Pen} pen
 * @param {Box[]} boxes
 */
function drawTracks(pen, boxes) {
    const tracks = boxes
        .filter((box) => box.trackTop >= 0)
        .map((box) => ({ box, values: trackOf(box) }));
    /** @type {Record<string, number>} */
    const peaks = Object.create(null);
    for (const { box, values } of tracks) {
        const { name } = data.counters[box.counter];
        peaks[name] = Math.max(peaks[name] ?? 0, ...values);
    }
    for (const { box, values } of tracks) {
        const counter = data.counters[box.counter];
        const base = onCanvas(box.trackTop + box.trackHeight);
        const scale = (box.trackHeight - 4) / (peaks[counter.name] || 1);
        pen.beginPath();
        pen.moveTo(GUTTER, base);
        values.forEach((value, x) => pen.lineTo(GUTTER + x + 0.5, base - value * scale));
        pen.strokeStyle = pen.fillStyle = theme.accent;
        pen.stroke();
        pen.lineTo(GUTTER + layout.width, base);
        pen.globalAlpha = 0.2;
        pen.fill();
        pen.globalAlpha = 1;
        pen.fillStyle = theme.quiet;
        const peak = `≤ ${asReading(counter, peaks[counter.name])}`;
        write(pen, counter.name, 14, base - box.trackHeight / 2 - 5, GUTTER - 18);
        write(
            pen,
            box.row.thread < 0 ? `${box.row.host} ${peak}` : peak,
            14,
            base - box.trackHeight / 2 + 7,
            GUTTER - 18,
        );
    }
}

/** @param {Pen} pen */
function drawPath(pen) {
    /** @type {[start: number, end: number, y: number][]} */
    const stretches = [];
    for (const box of layout.boxes) {
        const y = onCanvas(box.top + box.laneHeight / 4);
        eachItem(path, box.row, state.from, state.to, (i) =>
            stretches.push([path.start[i], path.end[i], y]),
        );
    }
    stretches.sort((a, b) => a[0] - b[0] || a[1] - b[1]);
    pen.strokeStyle = pen.fillStyle = theme.text;
    stretches.forEach(([start, end, y], i) => {
        const [left, right] = [clampedX(start), clampedX(end)];
        pen.fillRect(left, y - 2, right - left, 4);
        const next = stretches[i + 1];
        if (next?.[0] === end && stretches.length < MOST_JOINED_STRETCHES)
            pen.fillRect(right - 0.5, y, 1, next[2] - y);
    });
}

/** @param {import("./data.js").Row} row */
const threadName = ({ thread, name }) =>
    name.endsWith(` ${thread}`) ? name : `${thread}: ${name}`;

/** @param {Pen} pen @param {Box[]} boxes */
function drawLabels(pen, boxes) {
    const step = layout.height / layout.boxes.length;
    const every =
        [1, 2, 5, 10, 20, 50, 100, 200, 500].find((rows) => rows * step >= (rows > 1 ? 24 : 13)) ??
        1000;
    boxes.forEach(({ row, top, lanes, laneHeight }, index) => {
        if (row.thread < 0 || index % every) return;
        const y = Math.max(
            onCanvas(top + Math.min(laneHeight / 2, 12)),
            every > 1 ? AXIS + 6 : -20,
        );
        const isMinor = row.thread > 0 && every === 1;
        pen.fillStyle = theme.line;
        if (!state.fits && !isMinor && top > layout.boxes[0].top)
            pen.fillRect(14, onCanvas(top) - 3, GUTTER + layout.width - 14, 1);
        pen.fillStyle = isMinor ? theme.quiet : theme.text;
        write(pen, isMinor ? threadName(row) : row.process, isMinor ? 20 : 14, y, GUTTER - 28);
        if (!row.end || every > 1) return;
        pen.fillStyle = theme.alarm;
        if (lanes * laneHeight >= 28 && !isMinor) write(pen, row.end, 14, y + 13, GUTTER - 18);
    });
}

/**
 * Marks where the record of a process that did not finish ends. The calls that it was left in go on
 * from there, paler, since no one knows for how long.
 * @param {Pen} pen
 * @param {Box} box
 */
function drawEnd(pen, { row, top, lanes, laneHeight }) {
    if (row.last > state.to || data.isPart) return;
    const [left, right] = [clampedX(row.last), GUTTER + layout.width];
    const open = openCalls(row);
    for (let lane = 0; lane < Math.max(Math.min(lanes, open.length), 1); lane++) {
        const call = lane === lanes - 1 ? open.at(-1) : open[lane];
        const y = onCanvas(top + lane * laneHeight);
        const site = call === undefined ? null : data.sites[calls.details[0][call]];
        pen.fillStyle = site ? colourOf(site[0]) : "transparent";
        pen.globalAlpha = 0.3;
        pen.fillRect(left, y, right - left, laneHeight - (lanes > 1 ? 1 : 0));
        pen.globalAlpha = 1;
        pen.fillStyle = site ? theme.text : theme.quiet;
        const text = site ? `still in ${regionName(site)}  ${shortLine(site)}` : row.end;
        if (laneHeight >= 12 && right - left > 40)
            write(pen, text, left + 8, y + laneHeight / 2, right - left - 10);
    }
    pen.fillStyle = theme.alarm;
    pen.fillRect(left, onCanvas(top), 2, lanes * laneHeight);
}

/** @param {Pen} pen */
function drawChoices(pen) {
    pen.strokeStyle = pen.fillStyle = theme.accent;
    const box = state.spot && layout.boxOfLocation.get(state.spot.row.location);
    if (state.spot && box) {
        const [left, right] = [clampedX(state.spot.start), clampedX(state.spot.end)];
        pen.lineWidth = 3;
        pen.strokeRect(
            left - 1,
            onCanvas(box.top) - 1,
            right - left + 2,
            box.lanes * box.laneHeight + 2,
        );
        pen.lineWidth = 1;
    }
    if (state.brush) {
        const [left, right] = state.brush.map(clampedX);
        pen.globalAlpha = 0.25;
        pen.fillRect(left, AXIS, right - left, layout.visibleHeight);
        pen.globalAlpha = 1;
    }
}

/** @param {Pen} pen @param {number} left @param {() => void} draw */
function clipped(pen, left, draw) {
    pen.save();
    pen.beginPath();
    pen.rect(left, AXIS, GUTTER + layout.width - left, layout.visibleHeight);
    pen.clip();
    draw();
    pen.restore();
}

/** @param {HTMLCanvasElement} canvas */
export function drawTimeline(canvas) {
    const pen = freshContext(canvas);
    const boxes = visibleBoxes();
    drawAxis(pen);
    drawCalls(pen, boxes);
    clipped(pen, 0, () => {
        drawLabels(pen, boxes);
        drawTracks(pen, boxes);
    });
    clipped(pen, GUTTER, () => {
        for (const box of boxes) {
            if (box.laneHeight >= 6) drawNames(pen, box);
            drawStrips(pen, box);
            if (box.row.end) drawEnd(pen, box);
        }
        drawArrows(pen);
        if (state.showsPath) drawPath(pen);
        drawChoices(pen);
    });
}
