// The server counts in seconds, and the roll in quarter notes. A score crosses here.

const GRAIN = 3 * 5 * 7 * 2 ** 16; // parts of a quarter note, so that tuplets stay exact
const NAMES = ["C", "C♯", "D", "E♭", "E", "F", "F♯", "G", "A♭", "A", "B♭", "B"];

let ids = 0;

export const newId = () => ++ids;
export const exact = (beats) => Math.round(beats * GRAIN) / GRAIN;
export const pitchName = (pitch) => `${NAMES[pitch % 12]}${Math.floor(pitch / 12) - 1}`;
export const barLength = ({ meter }) => (4 * meter[0]) / meter[1];

// A pickup is bar 0, which begins before the song does.
export const barStart = (score, number) => score.pickup + (number - 1) * barLength(score);
export const barAt = (score, beats) => Math.floor(exact(beats - score.pickup) / barLength(score)) + 1;

export function tempoMap(tempos) {
  const marks = [];
  for (const [beat, tempo] of tempos) {
    const last = marks.at(-1);
    marks.push({ beat, pace: tempo / 60, time: last ? last.time + (beat - last.beat) / last.pace : 0 });
  }

  function before(key, value) {
    let [low, high] = [0, marks.length - 1];
    while (low < high) {
      const middle = (low + high + 1) >> 1;
      if (marks[middle][key] <= value) low = middle;
      else high = middle - 1;
    }
    return marks[low];
  }

  return {
    seconds(beats) {
      const { beat, pace, time } = before("beat", beats);
      return time + (beats - beat) / pace;
    },
    beats(seconds) {
      const { beat, pace, time } = before("time", seconds);
      return beat + (seconds - time) * pace;
    },
  };
}

export function fromData(data) {
  const { beats } = tempoMap(data.tempos);
  const placed = ({ start, duration, ...note }) => ({
    ...note,
    id: newId(),
    from: exact(beats(start)),
    to: exact(beats(start + duration)),
  });
  return { ...data, notes: data.notes.map(placed), accompaniment: data.accompaniment.map(placed) };
}

export function asData({ source, ...score }) {
  const { seconds } = tempoMap(score.tempos);
  const timed = ({ id, from, to, ...note }) => ({ ...note, start: seconds(from), duration: seconds(to) - seconds(from) });
  return { ...score, notes: score.notes.map(timed), accompaniment: score.accompaniment.map(timed) };
}
