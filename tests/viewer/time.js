// node time.js PAGE: prints the seconds until the page is drawn, and the median and the longest time
// for a frame, in milliseconds, while zooming in and out again.
import { launch, openPage, settle } from "./browser.js";

const browser = await launch();
try {
    const { page, complaints } = await openPage(browser, process.argv[2]);
    if (complaints.length) throw new Error(complaints.join("\n"));
    await settle(page);
    const opened = await page.evaluate(() => performance.now());
    const frames = await page.evaluate(async () => {
        const times = [];
        for (const key of "+".repeat(15) + "-".repeat(15)) {
            const start = performance.now();
            document.dispatchEvent(new KeyboardEvent("keydown", { key }));
            await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
            times.push(performance.now() - start);
        }
        return times.sort((a, b) => a - b);
    });
    console.log((opened / 1000).toFixed(2), frames[15].toFixed(0), frames[29].toFixed(0));
} finally {
    await browser.close();
}
