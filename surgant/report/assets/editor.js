const GRAB_PIXELS = 6;

/** Return segments with the start of one moved. A segment that this leaves no time is dropped. */
function withBoundary(segments, index, time) {
  const start = clamp(Number(time.toFixed(3)), segments[index - 1][0], segmentEnd(segments, index));
  const moved = segments.with(index, segments[index].with(0, start));
  return moved.filter((segment, place) => segment[0] < segmentEnd(moved, place));
}

/** Return the lanes as a sheet of annotations. Neighbours with one label become one row. */
function annotationsCsv(lanes) {
  const quoted = (cell) => `"${cell.replaceAll('"', '""')}"`;
  const rows = lanes.flatMap((lane) => {
    const joined = lane.segments.filter(([, label], index) => label !== lane.segments[index - 1]?.[1]);
    return joined.flatMap(([start, label], index) => {
      if (label === NO_LABEL) return [];
      return [[quoted(data.caseCell), start, segmentEnd(joined, index), quoted(lane.labels[label].cell), quoted(lane.trackCell)]];
    });
  });
  return `\uFEFF${["case,start,end,label,track", ...rows].join("\r\n")}\r\n`;
}

/** Read seconds, m:ss or h:mm:ss, or return NaN. */
function parseClock(text) {
  const spelling = text.trim().replace(",", ".");
  if (!/^\d+(:[0-5]\d){0,2}(\.\d+)?$/.test(spelling)) return NaN;
  return spelling.split(":").reduce((seconds, part) => 60 * seconds + Number(part), 0);
}

/** Corrects the segment at the playhead, in the chosen lane. */
class Editor {
  #history = []; // [lane, its segments before a change]
  #downloaded = true;
  #shown = null;

  constructor(lanes, player) {
    Object.assign(this, { lanes, player });
    for (const lane of lanes) {
      $("#lane").append(new Option(lane.name));
      lane.ribbon.addEventListener("focus", () => this.#choose(lane));
      lane.ribbon.addEventListener("pointerdown", (event) => this.#grab(lane, event));
      lane.ribbon.addEventListener("mousemove", (event) => {
        lane.ribbon.classList.toggle("on-boundary", this.#boundaryUnder(lane, event) > 0);
      });
    }
    $("#correct").addEventListener("click", () => {
      $("#correct").ariaExpanded = $(".timeline").classList.toggle("editing");
      $("#editor").hidden = !$("#editor").hidden;
    });
    $("#lane").addEventListener("change", ({ target }) => this.#choose(lanes[target.selectedIndex]));
    $("#label").addEventListener("change", ({ target }) => this.#relabel(Number(target.value)));
    $("#start").addEventListener("change", ({ target }) => this.#retime(this.#index, target.value));
    $("#end").addEventListener("change", ({ target }) => this.#retime(this.#index + 1, target.value));
    $("#split").addEventListener("click", () => this.#split());
    $("#undo").addEventListener("click", () => this.#undo());
    $("#download").addEventListener("click", () => this.#download());
    addEventListener("beforeunload", (event) => {
      if (this.#history.length && !this.#downloaded) event.preventDefault();
    });
    player.onMove(() => {
      if (this.lane.segments[this.#index] !== this.#shown) this.#fill();
    });
    this.#choose(lanes[0]);
  }

  get #index() {
    return indexAt(this.lane.segments, this.player.time);
  }

  #choose(lane) {
    this.lane = lane;
    $("#lane").selectedIndex = this.lanes.indexOf(lane);
    const options = lane.labels.map(({ name }, label) => new Option(name, label));
    $("#label").replaceChildren(...options, new Option("(no label)", NO_LABEL));
    this.#fill();
  }

  #fill() {
    const { segments, ribbon } = this.lane;
    const index = this.#index;
    this.#shown = segments[index];
    $("#label").value = segments[index][1];
    Object.assign($("#start"), { value: clock(segments[index][0], true), disabled: index === 0 });
    Object.assign($("#end"), { value: clock(segmentEnd(segments, index), true), disabled: !segments[index + 1] });
    $(".selected")?.classList.remove("selected");
    ribbon.children[index].classList.add("selected");
  }

  #remember() {
    this.#history.push([this.lane, this.lane.segments]);
  }

  #set(segments) {
    this.lane.setSegments(segments);
    this.#downloaded = false;
    $("#undo").disabled = !this.#history.length;
    $("#editor-status").textContent = this.#history.length ? "Your corrections are not downloaded yet." : "";
    this.#fill();
  }

  #relabel(label) {
    this.#remember();
    this.#set(this.lane.segments.with(this.#index, [this.#shown[0], label, null]));
  }

  #retime(boundary, text) {
    const { segments } = this.lane;
    const [time, earliest, latest] = [parseClock(text), segments[boundary - 1][0], segmentEnd(segments, boundary)];
    if (!(earliest <= time && time <= latest)) {
      $("#editor-status").textContent = `Give a time from ${clock(earliest, true)} to ${clock(latest, true)}.`;
      return this.#fill();
    }
    const start = boundary === this.#index ? time : this.#shown[0];
    this.#remember();
    this.#set(withBoundary(segments, boundary, time));
    // The playhead stays in the segment that is being edited.
    if (this.#shown[0] !== start) this.player.seek(start);
  }

  #split() {
    const { segments } = this.lane;
    const time = Number(this.player.time.toFixed(3));
    if (time <= this.#shown[0] || time >= segmentEnd(segments, this.#index)) return;
    this.#remember();
    this.#set(segments.toSpliced(this.#index + 1, 0, this.#shown.with(0, time)));
    this.player.seek(time);
  }

  #undo() {
    const [lane, segments] = this.#history.pop();
    this.#choose(lane);
    this.#set(segments);
  }

  /** Return the index of the segment whose start is nearest the pointer, or 0 if none can be grabbed. */
  #boundaryUnder({ ribbon, segments }, event) {
    if ($("#editor").hidden) return 0;
    const time = timeUnder(event, ribbon);
    const distance = (index) => Math.abs((segments[index]?.[0] ?? Infinity) - time);
    const index = indexAt(segments, time);
    const nearest = distance(index + 1) < distance(index) ? index + 1 : index;
    return distance(nearest) < (GRAB_PIXELS * data.duration) / ribbon.clientWidth ? nearest : 0;
  }

  #grab(lane, event) {
    const boundary = this.#boundaryUnder(lane, event);
    if (!boundary || event.button !== 0) return;
    event.stopPropagation();
    const { segments } = lane;
    const grabbedAt = timeUnder(event, lane.ribbon);
    this.#choose(lane);
    drag(event, lane.ribbon, (time) => {
      // A click that does not move changes nothing.
      if (time !== grabbedAt) {
        if (lane.segments === segments) this.#remember();
        this.#set(withBoundary(segments, boundary, time));
      }
      this.player.seek(time);
    });
  }

  #download() {
    const href = URL.createObjectURL(new Blob([annotationsCsv(this.lanes)], { type: "text/csv" }));
    element("a", { href, download: "annotations.csv" }).click();
    this.#downloaded = true;
    $("#editor-status").textContent = "Put annotations.csv beside the video, or beside the folder of its parts, for --data.";
  }
}
