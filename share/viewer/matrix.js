// Who sent how much to whom.
import { theme } from "./colours.js";
import { data, threadRows } from "./data.js";
import { asBytes, asCount, asInteger, clamp, element, freshContext } from "./format.js";

const matrixCanvas = element("matrix", HTMLCanvasElement);
const measure = element("matrix-measure", HTMLSelectElement);
const caption = element("matrix-caption", HTMLParagraphElement);
const [MATRIX_LEFT, MATRIX_TOP] = [46, 30];

const { side, ranksPerCell, cells } = data.matrix;
const matrixRanks = threadRows.filter((row) => row.thread === 0).map((row) => row.rank);
/** @type {[row: number, column: number] | null} */
let chosenCell = null;

const cellSize = () =>
    Math.min(
        matrixCanvas.clientWidth - MATRIX_LEFT - 80,
        matrixCanvas.clientHeight - MATRIX_TOP - 2,
    ) / side;

/** @param {number} group */
function ranksOf(group) {
    const ranks = matrixRanks.slice(group * ranksPerCell, (group + 1) * ranksPerCell);
    return ranks.length > 1 ? `ranks ${ranks[0]}–${ranks.at(-1)}` : `rank ${ranks[0]}`;
}

function describeCell() {
    if (!chosenCell) {
        const [count, bytes] = [1, 2].map((column) =>
            cells.reduce((sum, cell) => sum + cell[column], 0),
        );
        const grouping =
            ranksPerCell > 1 ? ` A cell is ${ranksPerCell} by ${ranksPerCell} ranks.` : "";
        return `${asCount(count, "message")} of ${asBytes(bytes)} in this page.${grouping}`;
    }
    const [row, column] = chosenCell;
    const [, count, bytes] = cells.find((cell) => cell[0] === row * side + column) ?? [0, 0, 0];
    return `From ${ranksOf(row)} to ${ranksOf(column)}: ${asCount(count, "message")} of ${asBytes(bytes)}.`;
}

export function drawMatrix() {
    element("matrix-pane", HTMLElement).hidden = !cells.length;
    if (!cells.length) return;
    const pen = freshContext(matrixCanvas);
    const [size, column] = [cellSize(), measure.value === "bytes" ? 2 : 1];
    const most = cells.reduce((largest, cell) => Math.max(largest, cell[column]), 1);
    const [extent, gap] = [size * side, size > 6 ? 1 : 0];
    /** @param {number} share */
    const shade = (share) => (pen.globalAlpha = 0.15 + 0.85 * share);
    pen.fillStyle = theme.surface;
    pen.fillRect(MATRIX_LEFT, MATRIX_TOP, extent, extent);
    pen.fillStyle = theme.accent;
    for (const cell of cells) {
        shade(cell[column] / most);
        const [x, y] = [cell[0] % side, Math.floor(cell[0] / side)];
        pen.fillRect(MATRIX_LEFT + x * size, MATRIX_TOP + y * size, size - gap, size - gap);
    }
    for (let y = 0; y < extent; y++) {
        shade(1 - y / extent);
        pen.fillRect(MATRIX_LEFT + extent + 10, MATRIX_TOP + y, 8, 1);
    }
    pen.globalAlpha = 1;
    pen.strokeStyle = theme.line;
    pen.strokeRect(MATRIX_LEFT - 0.5, MATRIX_TOP - 0.5, extent + 1, extent + 1);
    pen.strokeStyle = theme.text;
    if (chosenCell)
        pen.strokeRect(
            MATRIX_LEFT + chosenCell[1] * size,
            MATRIX_TOP + chosenCell[0] * size,
            size,
            size,
        );
    pen.fillStyle = theme.quiet;
    pen.fillText(
        (column === 2 ? asBytes : asInteger)(most),
        MATRIX_LEFT + extent + 23,
        MATRIX_TOP + 6,
    );
    pen.fillText("0", MATRIX_LEFT + extent + 23, MATRIX_TOP + extent - 6);
    pen.fillText("from", 0, MATRIX_TOP - 9);
    pen.fillText("to", MATRIX_LEFT, 7);
    for (let group = 0; group < side; group += Math.ceil((side > 8 ? 40 : 1) / size)) {
        const [label, middle] = [String(matrixRanks[group * ranksPerCell]), (group + 0.5) * size];
        pen.textAlign = "center";
        pen.fillText(label, MATRIX_LEFT + middle, MATRIX_TOP - 9);
        pen.textAlign = "right";
        pen.fillText(label, MATRIX_LEFT - 6, MATRIX_TOP + Math.max(middle, 5));
    }
    caption.textContent = describeCell();
}

/** @param {[number, number] | null} cell */
function chooseCell(cell) {
    chosenCell = cell?.every((index) => index >= 0 && index < side) ? cell : null;
    drawMatrix();
}

measure.onchange = drawMatrix;
matrixCanvas.onpointerleave = matrixCanvas.onblur = () => chooseCell(null);
/** @param {PointerEvent} event */
matrixCanvas.onpointermove = ({ offsetX, offsetY }) =>
    chooseCell([
        Math.floor((offsetY - MATRIX_TOP) / cellSize()),
        Math.floor((offsetX - MATRIX_LEFT) / cellSize()),
    ]);
/** @param {KeyboardEvent} event */
matrixCanvas.onkeydown = (event) => {
    /** @type {Record<string, [number, number] | undefined>} */
    const moves = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };
    const move = moves[event.key];
    if (!move) return;
    event.preventDefault();
    event.stopPropagation();
    chooseCell(
        chosenCell
            ? [
                  clamp(chosenCell[0] + move[0], 0, side - 1),
                  clamp(chosenCell[1] + move[1], 0, side - 1),
              ]
            : [0, 0],
    );
};
