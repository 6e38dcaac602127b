/** Show what the model would have said at the playhead. An answer is [time, text, note], by place in `texts`. */
function showAnswers(player, { answers, texts }) {
  const cells = $$(".forecasts dd");
  player.onMove((time) => {
    answers.forEach((shown, row) => {
      const [, text, note] = shown[indexAt(shown, time)];
      cells[row].querySelector("b").textContent = texts[text];
      cells[row].querySelector("small").textContent = texts[note];
    });
  });
}

/** Draw the curve of time left. A forecast is [time, low, median, high], in seconds. */
function showTimeLeft(forecasts) {
  // A few very wide ranges are cut off at the top, so that they do not flatten the curve.
  const highs = forecasts.map((forecast) => forecast[3]).sort((a, b) => a - b);
  const top = 1.1 * Math.max(data.duration, highs[Math.floor(0.95 * highs.length)] ?? 0);
  const point = (time, left) => `${((1000 * time) / data.duration).toFixed(1)},${(100 - (100 * left) / top).toFixed(1)}`;
  const line = (column) => forecasts.map((forecast) => point(forecast[0], forecast[column]));
  const draw = (name, points) => $(`#curve path.${name}`).setAttribute("d", points.length ? `M${points.join("L")}` : "");
  draw("band", [...line(3), ...line(1).reverse()]);
  draw("median", line(2));
  draw("actual", [point(0, data.duration), point(data.duration, 0)]);
  for (const minutes of ticks(top / 60, 4)) {
    const gridLine = element("span", { style: `bottom:${(6000 * minutes) / top}%` });
    gridLine.dataset.minutes = minutes;
    $("#curve").append(gridLine);
  }
}
