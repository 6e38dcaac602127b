/** The playhead, on the case's one clock. It plays the part under it, and works with no video at all. */
class Player {
  time = 0;
  #playing = false;
  #part = null;
  #listeners = [];
  #video = $("video");

  constructor() {
    const video = this.#video;
    video.addEventListener("loadedmetadata", () => (video.videoWidth ? this.#show() : this.#fail(false)));
    // Browsers give one error code for a missing file and for an unknown format. Only the message differs.
    video.addEventListener("error", () => this.#fail(/Format error|Failed to open/.test(video.error.message)));
    video.addEventListener("timeupdate", () => {
      if (this.#playing && video.readyState && !video.seeking) this.#moveTo(this.#part.start + video.currentTime);
    });
    video.addEventListener("ended", () => {
      const next = data.parts[data.parts.indexOf(this.#part) + 1];
      if (next && this.#playing) this.seek(next.start);
      else this.#setPlaying(false);
    });
    video.addEventListener("click", () => this.toggle());
    video.addEventListener("dblclick", () => video.requestFullscreen());
    $("#play").addEventListener("click", () => this.toggle());
    $("#speed").addEventListener("change", ({ target }) => {
      video.defaultPlaybackRate = video.playbackRate = Number(target.value);
    });
    $("#no-video input").addEventListener("change", ({ target }) => {
      Object.assign(this.#part, { url: URL.createObjectURL(target.files[0]), name: target.files[0].name });
      target.value = "";
      this.#load(this.#part);
    });
  }

  onMove(listener) {
    this.#listeners.push(listener);
  }

  seek(time) {
    this.#moveTo(time);
    const part = data.parts.findLast(({ start }) => start <= this.time);
    if (part !== this.#part) this.#load(part);
    else if (this.#video.readyState) this.#video.currentTime = this.time - part.start;
  }

  toggle() {
    if ($("#play").disabled) return;
    if (this.#video.ended && this.#part === data.parts.at(-1)) this.seek(0);
    this.#setPlaying(!this.#playing);
  }

  #moveTo(time) {
    this.time = clamp(time, 0, data.duration);
    for (const listener of this.#listeners) listener(this.time);
  }

  #setPlaying(playing) {
    this.#playing = playing;
    $("#play").ariaLabel = playing ? "Pause" : "Play";
    // A change of part interrupts `play`, and a real failure arrives as an error event.
    if (playing) this.#video.play().catch(() => {});
    else this.#video.pause();
  }

  #load(part) {
    this.#part = part;
    if (part.url) this.#video.src = part.url;
    else this.#explain("There is no video to play", part.name ? `${part.name} is a folder of frames.` : "The report was not made from a file.");
  }

  #show() {
    $("#no-video").hidden = true;
    $("#play").disabled = false;
    this.#video.currentTime = this.time - this.#part.start;
    this.#setPlaying(this.#playing);
  }

  #fail(missing) {
    const { name } = this.#part;
    if (missing) {
      this.#explain("The video was not found", `${name} is not where it was, relative to this page, when the report was made.`);
    } else {
      this.#explain("This browser cannot play the video", `It does not know the format of ${name}. An MP4 (H.264) copy will play.`);
    }
  }

  #explain(title, cause) {
    this.#setPlaying(false);
    $("#play").disabled = true;
    $("#no-video strong").textContent = title;
    $("#no-video p").textContent = `${cause} The rest of the report works without it.`;
    $("#no-video").hidden = false;
  }
}
