// A segment is [start, label, confidence]. It lasts until the next starts, so a ribbon always tiles the video.
const NO_LABEL = -1;
const segmentEnd = (segments, index) => segments[index + 1]?.[0] ?? data.duration;

function timeUnder(event, plot) {
  const { left, width } = plot.getBoundingClientRect();
  return clamp((event.clientX - left) / width, 0, 1) * data.duration;
}

/** Call `follow` with the time under the pointer, now and until it is lifted. */
function drag(event, plot, follow) {
  plot.setPointerCapture(event.pointerId);
  plot.onpointermove = (moved) => follow(timeUnder(moved, plot));
  plot.onlostpointercapture = () => (plot.onpointermove = null);
  follow(timeUnder(event, plot));
}

/** One ribbon, and the true labels under it: an exclusive track, or one label of another. */
class Lane {
  constructor(source, player) {
    Object.assign(this, source);
    this.name = this.exclusive ? this.track : this.labels[0].name;
    this.ribbon = element("div", { className: "plot ribbon", role: "slider", tabIndex: 0, ariaLabel: this.name });
    Object.assign(this.ribbon, { ariaValueMin: 0, ariaValueMax: data.duration });
    this.ribbon.addEventListener("keydown", (event) => this.#onKey(event, player));
    this.rows = [this.#row(this.name, this.ribbon, "")];
    this.setSegments(this.predicted);
    if (this.truth) {
      const ribbon = element("div", { className: "plot ribbon" });
      this.#draw(ribbon, this.truth, false);
      this.rows.push(this.#row(this.exclusive ? "true labels" : "", ribbon, "truth"));
    }
    player.onMove((time) => {
      this.ribbon.ariaValueNow = Math.round(time);
      this.ribbon.ariaValueText = `${clock(time)}, ${this.#labelName(this.segments[indexAt(this.segments, time)][1])}`;
    });
  }

  setSegments(segments) {
    this.segments = segments;
    this.#draw(this.ribbon, segments, this.exclusive);
  }

  #labelName(label) {
    return this.labels[label]?.name ?? "no label";
  }

  #row(name, ribbon, kind) {
    const heading = element("span", { className: "row-name name", title: name }, name);
    return element("div", { className: `row ${kind} ${this.exclusive ? "" : "thin"}` }, heading, ribbon);
  }

  #draw(ribbon, segments, withNames) {
    ribbon.replaceChildren();
    segments.forEach(([start, label, confidence], index) => {
      const end = segmentEnd(segments, index);
      const sure = confidence === null ? "" : `, ${Math.round(100 * confidence)}% sure`;
      const span = element("span", { title: `${this.#labelName(label)}, ${clock(start)}–${clock(end)}${sure}` });
      const { name, colour, ink } = this.labels[label] ?? { colour: "transparent", ink: "inherit" };
      span.style = `left:${percentOfVideo(start)};width:${percentOfVideo(end - start)};--colour:${colour};color:${ink}`;
      const uncertain = confidence !== null && confidence < data.confident;
      span.classList.toggle("uncertain", uncertain);
      span.classList.toggle("unlabelled", label === NO_LABEL);
      if (withNames && name) span.append(element("b", {}, uncertain ? `${name}?` : name));
      ribbon.append(span);
    });
  }

  #onKey(event, player) {
    const { time } = player;
    const step = event.shiftKey ? 60 : 5;
    const targets = {
      ArrowLeft: time - step,
      ArrowRight: time + step,
      PageUp: this.segments.findLast(([start]) => start < time)?.[0] ?? 0,
      PageDown: this.segments.find(([start]) => start > time)?.[0] ?? time,
      Home: 0,
      End: data.duration,
    };
    if (event.key === " ") player.toggle();
    else if (event.key in targets && !event.altKey && !event.metaKey) player.seek(targets[event.key]);
    else return;
    event.preventDefault();
  }
}

/** Draw the axis, the ribbons and the playhead, and return the lanes. */
function showTimeline(player) {
  for (const time of ticks(data.duration, 9).filter((tick) => Number.isInteger(tick) && tick < 0.95 * data.duration)) {
    $("#axis").append(element("span", { style: `left:${percentOfVideo(time)}` }, clock(time)));
  }
  const lanes = data.lanes.map((source) => new Lane(source, player));
  for (const track of new Set(lanes.map((lane) => lane.track))) {
    const group = lanes.filter((lane) => lane.track === track);
    const rows = group.flatMap((lane) => lane.rows);
    if (group[0].exclusive) {
      $("#lanes").append(...rows);
    } else {
      const key = element("small", {}, group[0].truth ? "the true labels are the thin orange lines" : "");
      $("#lanes").append(element("details", { open: group.length <= 8 }, element("summary", {}, `${track[0].toUpperCase()}${track.slice(1)}`, key), ...rows));
    }
  }
  $(".chart").addEventListener("pointerdown", (event) => {
    const plot = event.target.closest(".plot");
    if (plot && event.button === 0) drag(event, plot, (time) => player.seek(time));
  });
  player.onMove((time) => {
    $("#playhead").style.left = percentOfVideo(time);
    for (const shown of $$(".clock")) shown.textContent = clock(time);
  });
  return lanes;
}
