// The scripts are joined into one module, in which they share their top-level names.

const data = JSON.parse(document.getElementById("data").textContent);
const $ = (selector) => document.querySelector(selector);
const $$ = (selector) => [...document.querySelectorAll(selector)];
const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
const percentOfVideo = (seconds) => `${(100 * seconds) / data.duration}%`;

/** Make an element. Its children are nodes or text, never markup. */
function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** Return the index of the last row that starts at or before `time`. A row's first item is its start. */
function indexAt(rows, time) {
  return Math.max(0, rows.findLastIndex((row) => row[0] <= time));
}

/** Write m:ss or h:mm:ss, and the fraction too if `exact`. */
function clock(seconds, exact = false) {
  const text = new Date(Math.round(seconds * 1000)).toISOString().slice(11, exact ? 23 : 19);
  return text.replace(/^(00:)?0?/, "").replace(/\.?0+$/, (zeros) => (exact ? "" : zeros));
}

/** Return round values from 0 up to `end`, at most `most` steps of them. */
function ticks(end, most) {
  const steps = [0.1, 0.2, 0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200];
  const step = steps.find((size) => end / size <= most) ?? end;
  return Array.from({ length: Math.floor(end / step) + 1 }, (_, index) => +(index * step).toFixed(1));
}
