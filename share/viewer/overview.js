// The strip above the timeline.
import { slotOf, theme } from "./colours.js";
import { runEnd, runStart, threadRows } from "./data.js";
import { freshContext } from "./format.js";
import { GUTTER, layout } from "./layout.js";
import { Raster, coverRow } from "./raster.js";
import { state } from "./state.js";

/** @type {{key: string, raster: Raster} | null} */
let overview = null;

/**
 * All threads together over the whole run, with the visible range marked.
 * @param {HTMLCanvasElement} canvas
 */
export function drawOverview(canvas) {
    const pen = freshContext(canvas);
    const height = canvas.clientHeight - 4;
    const key = `${layout.width} ${theme.surface} ${slotOf}`;
    if (overview?.key !== key) {
        const raster = new Raster(layout.width, height, runStart, runEnd);
        for (const row of threadRows)
            coverRow(raster.coverage, row, 0, Infinity, 1 / threadRows.length);
        raster.paint(0, height);
        overview = { key, raster };
    }
    overview.raster.drawOn(pen, GUTTER, 2);
    const [left, right] = [state.from, state.to].map(
        (time) => GUTTER + ((time - runStart) / (runEnd - runStart)) * layout.width,
    );
    pen.fillStyle = theme.surface;
    pen.globalAlpha = 0.6;
    pen.fillRect(GUTTER, 2, left - GUTTER, height);
    pen.fillRect(right, 2, GUTTER + layout.width - right, height);
    pen.globalAlpha = 1;
    pen.strokeStyle = theme.accent;
    pen.strokeRect(left, 1.5, Math.max(right - left, 1), height + 1);
    pen.fillStyle = theme.quiet;
    pen.fillText("all threads", 14, 2 + height / 2);
}
