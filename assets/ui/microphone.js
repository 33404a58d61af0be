// The microphone, with none of the browser's processing for calls, which changes a voice.

const PLAIN = { echoCancellation: false, noiseSuppression: false, autoGainControl: false };
const REFUSALS = {
  NotAllowedError: "The browser did not allow the microphone: allow it beside the address, or upload a file.",
  NotFoundError: "No microphone was found: connect one, or upload a file.",
};

// Gives { stop, done }, where `done` resolves to the recording. `tick` is told the seconds so far, and the level.
export async function record(longest, tick) {
  if (!navigator.mediaDevices) throw new Error("A browser lends its microphone only over HTTPS: upload a file instead.");
  const stream = await navigator.mediaDevices.getUserMedia({ audio: PLAIN }).catch(({ name }) => {
    throw new Error(REFUSALS[name] ?? "The microphone could not be opened: another program may be using it.");
  });
  const recorder = new MediaRecorder(stream, { audioBitsPerSecond: 128_000 });
  const [context, chunks, began] = [new AudioContext(), [], performance.now()];
  const analyser = new AnalyserNode(context, { fftSize: 4096 });
  const samples = new Float32Array(analyser.fftSize);
  const stop = () => recorder.state === "recording" && recorder.stop();
  context.createMediaStreamSource(stream).connect(analyser);

  const timer = setInterval(() => {
    const seconds = (performance.now() - began) / 1000;
    analyser.getFloatTimeDomainData(samples);
    tick(seconds, Math.max(...samples));
    if (seconds >= longest - 2) stop();
  }, 100);

  recorder.ondataavailable = ({ data }) => chunks.push(data);
  const done = new Promise((resolve) => (recorder.onstop = resolve)).then(() => {
    clearInterval(timer);
    for (const track of stream.getTracks()) track.stop();
    context.close();
    return new Blob(chunks);
  });
  recorder.start();
  return { stop, done };
}
