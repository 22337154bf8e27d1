// Zooms the charts and folds the tables. It only moves what the page already holds, and never writes markup.
"use strict";

/** @param {HTMLElement} element @param {string} name @returns {number} */
const number = (element, name) => Number(element.dataset[name]);

/** @param {HTMLElement} chart @param {HTMLElement[]} boxes @param {HTMLElement} focus */
function zoom(chart, boxes, focus) {
    let deepest = 0;
    for (const box of boxes) {
        const start = (number(box, "start") - number(focus, "start")) / number(focus, "width");
        const end = start + number(box, "width") / number(focus, "width");
        const left = Math.max(start, 0), width = Math.min(end, 1) - left;
        box.hidden = !(width > 1e-6);
        box.style.left = `${left * 100}%`;
        box.style.width = `${width * 100}%`;
        box.style.top = `${number(box, "depth") * 22}px`;
        deepest = box.hidden ? deepest : Math.max(deepest, number(box, "depth"));
    }
    chart.style.height = `${(deepest + 1) * 22}px`;
}

for (const chart of document.querySelectorAll(".chart")) {
    const boxes = [...chart.children];
    for (const box of boxes) {
        box.title = box.textContent;
        box.addEventListener("click", () => zoom(chart, boxes, box));
    }
    zoom(chart, boxes, boxes[0]);
}

/** Hides every row that lies beneath a closed one. @param {HTMLElement[]} rows */
function fold(rows) {
    let closedAt = Infinity;
    for (const row of rows) {
        row.hidden = number(row, "depth") > closedAt;
        if (!row.hidden)
            closedAt = row.classList.contains("closed") ? number(row, "depth") : Infinity;
    }
}

for (const table of document.querySelectorAll("table")) {
    const rows = [...table.querySelectorAll("tr[data-depth]")];
    rows.forEach((row, i) => {
        if (i + 1 === rows.length || number(rows[i + 1], "depth") <= number(row, "depth"))
            return;
        row.classList.add(i > 0 && number(row, "depth") === 0 ? "closed" : "open");
        row.addEventListener("click", () => {
            row.classList.toggle("closed");
            row.classList.toggle("open");
            fold(rows);
        });
    });
    fold(rows);
}
