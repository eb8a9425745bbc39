// The costliest regions get a colour each, from Okabe and Ito's palette for colour-blind readers and
// three more that differ from those in lightness. Libraries take the warm end and the program's own code the cool end.
import { absentRegions, data, regionCount } from "./data.js";
import { state } from "./state.js";

const DISTINCT = [
    "#e69f00",
    "#d55e00",
    "#cc79a7",
    "#f0e442",
    "#882255",
    "#999933",
    "#7b6fd0",
    "#009e73",
    "#56b4e9",
    "#0072b2",
];
const [OTHER_LIBRARY, OTHER_USER, ABSENT, DIMMED] = [10, 11, 12, 13];
const SETUP = /^MPI_(Init|Init_thread|Finalize)$/;
export const COMPUTATION = 14;
export const SLOTS = 15;

/** The slot of each region plus 1; the first is that of the time outside all regions. */
export const slotOf = new Uint8Array(regionCount + 1);
const ownSlotOf = new Uint8Array(regionCount + 1);

export const theme = {
    text: "",
    quiet: "",
    line: "",
    surface: "",
    accent: "",
    alarm: "",
    /** @type {string[]} */
    slots: [],
    /** @type {number[][]} */
    channels: [],
};

export function readTheme() {
    const style = getComputedStyle(document.documentElement);
    /** @param {string} name */
    const read = (name) => style.getPropertyValue(`--${name}`).trim();
    for (const name of /** @type {const} */ ([
        "text",
        "quiet",
        "line",
        "surface",
        "accent",
        "alarm",
    ])) {
        theme[name] = read(name);
    }
    theme.slots = [
        ...DISTINCT,
        "#a8927a",
        "#8296ad",
        ...["absent", "dimmed", "computation"].map(read),
    ];
    theme.channels = theme.slots.map((hex) =>
        [1, 3, 5].map((at) => parseInt(hex.slice(at, at + 2), 16)),
    );
}

/** @param {Float64Array} ticks By region plus 1. */
export function assignColours(ticks) {
    const costliest = Object.keys(data.regions).map(Number);
    costliest.sort((a, b) => ticks[b + 1] - ticks[a + 1]);
    let [warm, cool] = [0, DISTINCT.length - 1];
    for (const region of costliest) {
        const isUser = data.regions[region][1] === "user";
        if (absentRegions.includes(region)) ownSlotOf[region + 1] = ABSENT;
        else if (warm > cool || SETUP.test(data.regions[region][0]))
            ownSlotOf[region + 1] = isUser ? OTHER_USER : OTHER_LIBRARY;
        else ownSlotOf[region + 1] = isUser ? cool-- : warm++;
    }
    ownSlotOf[0] = COMPUTATION;
    dimUnfound();
}

export function dimUnfound() {
    const { found } = state;
    slotOf.set(
        ownSlotOf.map((slot, i) => (found && !found.has(i - 1) && slot !== ABSENT ? DIMMED : slot)),
    );
}

/** @param {number} region -1 for the time outside all regions. */
export const colourOf = (region) => theme.slots[ownSlotOf[region + 1]];

/** @param {number} slot */
export function inkOn(slot) {
    if (slot === ABSENT || slot === DIMMED) return theme.quiet;
    const [red, green, blue] = theme.channels[slot];
    return 0.3 * red + 0.59 * green + 0.11 * blue > 118 ? "#10151c" : "#ffffff";
}
