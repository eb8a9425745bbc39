// Finds calls by their name, their caller or their source line.
import { dimUnfound } from "./colours.js";
import { calls, data, eachItem, regionName, runEnd, sums, threadRows } from "./data.js";
import { asCount, asInteger } from "./format.js";
import { state } from "./state.js";

/** @type {{row: import("./data.js").Row, index: number}[]} */
let hits = [];
let current = -1;

/**
 * @param {string} text
 * @returns {string} What to say of the result.
 */
export function search(text) {
    const wanted = text.trim().toLowerCase();
    [hits, current, state.found, state.spot] = [[], -1, null, null];
    if (!wanted) {
        dimUnfound();
        return "";
    }
    /** @param {import("./data.js").Site} site */
    const matches = (site) =>
        [regionName(site), site[1], site[3] ? `${site[2]}:${site[3]}` : ""].some((each) =>
            each.toLowerCase().includes(wanted),
        );
    const sites = new Set(
        Object.keys(data.sites)
            .map(Number)
            .filter((site) => matches(data.sites[site])),
    );
    const named = new Set(
        Object.keys(data.regions)
            .map(Number)
            .filter((region) => data.regions[region][0].toLowerCase().includes(wanted)),
    );
    const sampled = Object.values(data.contexts).filter(matches);
    state.found = new Set([
        ...named,
        ...[...sites].map((site) => data.sites[site][0]),
        ...sampled.map((site) => site[0]),
    ]);
    dimUnfound();
    let summed = 0;
    for (const row of threadRows) {
        eachItem(
            calls,
            row,
            0,
            runEnd,
            (index) => sites.has(calls.details[0][index]) && hits.push({ row, index }),
        );
        eachItem(
            sums,
            row,
            0,
            runEnd,
            (i) => (summed += named.has(sums.details[0][i]) ? sums.details[2][i] : 0),
        );
    }
    hits.sort((a, b) => calls.start[a.index] - calls.start[b.index]);
    if (summed) return `${asCount(hits.length + summed, "call")}, ${asInteger(summed)} summed`;
    if (hits.length) return asCount(hits.length, "call");
    return sampled.length
        ? "only in samples"
        : state.found.size
          ? "only in summed calls"
          : "no match";
}

/** @param {number} direction 1 or -1. */
export function nextHit(direction) {
    if (!hits.length) return null;
    const inView = Math.max(
        hits.findIndex(({ index }) => calls.end[index] >= state.from),
        0,
    );
    current = current < 0 ? inView : (current + direction + hits.length) % hits.length;
    return { ...hits[current], position: `${asInteger(current + 1)} of ${asInteger(hits.length)}` };
}
