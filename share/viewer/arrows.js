// Messages as arrows. Where there are too many to tell apart, a fair share is drawn.
import { theme } from "./colours.js";
import { calls, eachItem, messages } from "./data.js";
import { layout, onCanvas, xOf } from "./layout.js";
import { state } from "./state.js";

/**
 * @typedef {import("./layout.js").Box} Box
 * @typedef {{index: number, lane: number, from: Box, to: Box}} Arrow
 */

const MOST_ARROWS = 300;

/** What the last frame showed of the messages in view. */
export const drawn = { arrows: /** @type {Arrow[]} */ ([]), arrowsInView: 0 };

function findArrows() {
    /** @type {Arrow[]} */
    let arrows = [];
    let [every, count] = [1, 0];
    // A message's lot is its own, so arrows do not flicker as the view moves.
    /** @param {number} index */
    const isChosen = (index) => (Math.imul(index + 1, 0x9e3779b1) >>> 0) * every < 2 ** 32;
    const [top, bottom] = [layout.scroll, layout.scroll + layout.visibleHeight];
    for (const from of state.showsMessages ? layout.boxes : []) {
        eachItem(messages, from.row, state.from, state.to, (index, lane) => {
            const to = layout.boxOfLocation.get(messages.details[0][index]);
            /** @param {Box} box */
            const shows = (box) => box.bottom > top && box.top < bottom;
            if (!to || !(shows(from) || shows(to))) return;
            count++;
            if (isChosen(index) && arrows.push({ index, lane, from, to }) > MOST_ARROWS) {
                every *= 2;
                arrows = arrows.filter((arrow) => isChosen(arrow.index));
            }
        });
    }
    Object.assign(drawn, { arrows, arrowsInView: count });
}

/**
 * The middle of the innermost call at a time.
 * @param {Box} box
 * @param {number} time
 */
function anchorY(box, time) {
    let depth = 0;
    eachItem(calls, box.row, time, time, (_, lane) => (depth = Math.max(depth, lane)));
    return onCanvas(box.top + (Math.min(depth, box.lanes - 1) + 0.5) * box.laneHeight);
}

/** @param {Arrow} arrow */
export function endsOf({ index, from, to }) {
    const [sent, received] = [messages.start[index], messages.end[index]];
    return [xOf(sent), anchorY(from, sent), xOf(received), anchorY(to, received)];
}

/** @param {CanvasRenderingContext2D} pen */
export function drawArrows(pen) {
    findArrows();
    const isCrowded = drawn.arrows.length > 120;
    pen.strokeStyle = pen.fillStyle = theme.text;
    pen.globalAlpha = isCrowded ? 0.16 : 0.7;
    for (const arrow of drawn.arrows) {
        const [x0, y0, x1, y1] = endsOf(arrow);
        const angle = Math.atan2(y1 - y0, x1 - x0);
        pen.beginPath();
        pen.moveTo(x0, y0);
        pen.lineTo(x1, y1);
        pen.stroke();
        if (isCrowded) continue;
        pen.beginPath();
        pen.moveTo(x1, y1);
        for (const turn of [-0.4, 0.4])
            pen.lineTo(x1 - 7 * Math.cos(angle + turn), y1 - 7 * Math.sin(angle + turn));
        pen.fill();
    }
    pen.globalAlpha = 1;
}
