// Paints calls by how much of each pixel's time they fill, so that a million short ones show as
// truly as one long one, and take no longer than adding them up.
import { COMPUTATION, SLOTS, slotOf, theme } from "./colours.js";
import { calls, regionOfCall, seriesOf, sums, touching } from "./data.js";

/** @typedef {import("./data.js").Row} Row */

const LOWEST_STACK = 8;

/** Sums of weights over time, for each pixel and slot. They are held as differences until `total`. */
export class Coverage {
    /** @param {number} width @param {number} slots @param {number} from @param {number} to */
    constructor(width, slots, from, to) {
        this.width = width;
        this.slots = slots;
        this.from = from;
        this.to = to;
        this.scale = width / (to - from);
        this.values = new Float64Array((width + 2) * slots);
    }

    /** @param {number} time @param {number} slot @param {number} weight @param {number} covered */
    step(time, slot, weight, covered) {
        const { values, slots } = this;
        const exact = (time - this.from) * this.scale;
        const x = exact < 0 ? 0 : exact > this.width ? this.width : exact;
        const at = (x | 0) * slots;
        const later = weight * (x - (x | 0));
        values[at + slot] += weight - later;
        values[at + slots + slot] += later;
        if (covered < 0) return;
        values[at + covered] -= weight - later;
        values[at + slots + covered] -= later;
    }

    /**
     * @param {number} start
     * @param {number} end
     * @param {number} slot
     * @param {number} weight
     * @param {number} covered A slot that loses as much, or -1.
     */
    add(start, end, slot, weight, covered = -1) {
        this.step(start, slot, weight, covered);
        this.step(end, slot, -weight, covered);
    }

    total() {
        const { values, slots } = this;
        for (let i = slots; i < values.length; i++) values[i] += values[i - slots];
        return values;
    }
}

/**
 * Adds a row's lanes from `outer` to `inner`. A nested call covers up the one around it.
 * @param {Coverage} coverage
 * @param {Row} row
 * @param {number} outer
 * @param {number} inner
 * @param {number} weight
 */
export function coverRow(coverage, row, outer, inner, weight) {
    if (outer === 0) coverage.add(row.first, row.last, slotOf[0], weight);
    for (const list of [calls, sums]) {
        const { start, end } = list;
        const [regions, parents, ticks] = [list.details[0], list.details[1], list.details[3]];
        for (const series of seriesOf(list, row)) {
            if (series.lane < outer || series.lane > inner) continue;
            const covers = outer === 0 || series.lane > outer;
            const [first, last] = touching(list, series, coverage.from, coverage.to);
            for (let i = first; i < last; i++) {
                const share = list === sums ? (weight * ticks[i]) / (end[i] - start[i]) : weight;
                const region = list === sums ? regions[i] : regionOfCall[i];
                coverage.add(
                    start[i],
                    end[i],
                    slotOf[region + 1],
                    share,
                    covers ? slotOf[parents[i]] : -1,
                );
            }
        }
    }
}

/** An image of the timeline, painted one band of pixel rows at a time. */
export class Raster {
    /** @param {number} width @param {number} height @param {number} from @param {number} to */
    constructor(width, height, from, to) {
        this.image = new ImageData(width, height);
        this.pixels = new Uint32Array(this.image.data.buffer);
        this.coverage = new Coverage(width, SLOTS, from, to);
        this.channels = Float64Array.from(theme.channels.flat());
        this.line = new Uint32Array(width);
        this.isMixed = new Uint8Array(width + 1);
    }

    /** @param {Float64Array} shares */
    blend(shares) {
        const { line, isMixed } = this;
        const { channels } = this;
        for (let x = 0; x < line.length; x++) {
            let red = 0;
            let green = 0;
            let blue = 0;
            let sum = 0;
            let most = 0;
            for (let slot = 0; slot < SLOTS; slot++) {
                const share = shares[x * SLOTS + slot];
                if (share < 1e-6) continue;
                red += share * channels[3 * slot];
                green += share * channels[3 * slot + 1];
                blue += share * channels[3 * slot + 2];
                sum += share;
                if (share > most) most = share;
            }
            const alpha = sum > 1 ? 255 : sum * 255 + 0.5;
            line[x] =
                sum && (alpha << 24) | ((blue / sum) << 16) | ((green / sum) << 8) | (red / sum);
            isMixed[x] = sum && most < 0.995 ? 1 : 0;
        }
    }

    /**
     * Draws a pixel column as a bar of its slots, with computation and emptiness on top.
     * @param {Float64Array} shares
     * @param {number} x
     * @param {number} top
     * @param {number} height
     */
    stack(shares, x, top, height) {
        const { width } = this.image;
        let [y, filled] = [top + height, 0];
        for (let slot = 0; slot <= COMPUTATION + 1; slot++) {
            const [red, green, blue] = theme.channels[slot] ?? [];
            const colour = slot < SLOTS ? (255 << 24) | (blue << 16) | (green << 8) | red : 0;
            filled += slot < SLOTS ? Math.max(shares[x * SLOTS + slot], 0) : 1;
            const until = Math.max(top, top + height - Math.round(filled * height));
            while (y > until)
                if (--y >= 0 && y < this.image.height) this.pixels[y * width + x] = colour;
        }
    }

    /**
     * Paints what has been added to the coverage, and clears that.
     * @param {number} top
     * @param {number} height
     */
    paint(top, height) {
        const shares = this.coverage.total();
        const { isMixed, line } = this;
        this.blend(shares);
        for (let y = Math.max(top, 0); y < Math.min(top + height, this.image.height); y++) {
            this.pixels.set(line, y * line.length);
        }
        // Where one call meets the next, a blend is its edge. Where many do, a bar says more.
        for (let x = 0; x < line.length && height >= LOWEST_STACK; x++) {
            if (isMixed[x] && (isMixed[x - 1] || isMixed[x + 1]))
                this.stack(shares, x, top, height);
        }
        shares.fill(0);
    }

    /** @param {CanvasRenderingContext2D} context @param {number} x @param {number} y */
    drawOn(context, x, y) {
        Object.assign(Raster.buffer, { width: this.image.width, height: this.image.height });
        Raster.buffer.getContext("2d")?.putImageData(this.image, 0, 0);
        context.drawImage(Raster.buffer, x, y);
    }

    static buffer = document.createElement("canvas");
}
