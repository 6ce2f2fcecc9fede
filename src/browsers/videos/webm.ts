// WebM (RFC 9559) for one VP9 track. A muxing library finishes a file once, in one process. Here the stored part is
// only clusters, which any hub can append to, and the head with the length and the index is made when it is read. So
// a video is whole and seekable at every moment.

export interface TimedFrame {
  timeMs: number;
  key: boolean;
  bytes: Buffer;
}

interface Head {
  width: number;
  height: number;
  fps: number;
  durationMs: number;
  /** The size of all clusters together. */
  size: number;
  /** `offset` counts from the first cluster. */
  keyFrames: { timeMs: number; offset: number }[];
}

const ID = {
  ebml: '1a45dfa3',
  docType: '4282',
  docTypeVersion: '4287',
  docTypeReadVersion: '4285',
  segment: '18538067',
  info: '1549a966',
  timestampScale: '2ad7b1',
  duration: '4489',
  muxingApp: '4d80',
  writingApp: '5741',
  tracks: '1654ae6b',
  trackEntry: 'ae',
  trackNumber: 'd7',
  trackUid: '73c5',
  trackType: '83',
  defaultDuration: '23e383',
  codecId: '86',
  video: 'e0',
  pixelWidth: 'b0',
  pixelHeight: 'ba',
  cues: '1c53bb6b',
  cuePoint: 'bb',
  cueTime: 'b3',
  cueTrackPositions: 'b7',
  cueTrack: 'f7',
  cueClusterPosition: 'f1',
  cluster: '1f43b675',
  timestamp: 'e7',
  blockGroup: 'a0',
  block: 'a1',
  referenceBlock: 'fb',
  blockDuration: '9b',
};

/** How long the last frame is shown. */
export const TAIL_MS = 200;

/** A block's time is 16 bits, signed, after its cluster's. */
const MAX_CLUSTER_MS = 32_767;

/** Always of one width, so that the head's size does not depend on the offsets in it. */
function sixBytes(value: number): Buffer {
  const bytes = Buffer.alloc(6);
  bytes.writeUIntBE(value, 0, 6);
  return bytes;
}

function opening(id: string, size: number): Buffer {
  const length = size < 127 ? [Buffer.from([0x80 | size])] : [Buffer.from([1, 0]), sixBytes(size)];
  return Buffer.concat([Buffer.from(id, 'hex'), ...length]);
}

function element(id: string, content: Buffer[]): Buffer {
  const body = Buffer.concat(content);
  return Buffer.concat([opening(id, body.length), body]);
}

const whole = (id: string, value: number) => element(id, [sixBytes(value)]);
const text = (id: string, value: string) => element(id, [Buffer.from(value)]);

/** Without each frame's duration Chromium guesses it, and a seek then shows an earlier frame. */
function blockOf({ timeMs, key, bytes }: TimedFrame, clusterMs: number, nextMs = timeMs + TAIL_MS): Buffer {
  const head = Buffer.from([0x81, 0, 0, 0]);
  head.writeInt16BE(timeMs - clusterMs, 1);
  const reference = key ? [] : [element(ID.referenceBlock, [Buffer.from([0xff])])];
  const duration = whole(ID.blockDuration, nextMs - timeMs);
  return element(ID.blockGroup, [element(ID.block, [head, bytes]), ...reference, duration]);
}

export function clustersOf(frames: TimedFrame[]): Buffer {
  const [first] = frames;
  if (!first) return Buffer.alloc(0);
  const own = frames.filter(({ timeMs }) => timeMs - first.timeMs <= MAX_CLUSTER_MS);
  const blocks = own.map((frame, index) => blockOf(frame, first.timeMs, frames[index + 1]?.timeMs));
  const cluster = element(ID.cluster, [whole(ID.timestamp, first.timeMs), ...blocks]);
  return Buffer.concat([cluster, clustersOf(frames.slice(own.length))]);
}

/** The clusters end with their last frame's duration. Once the next frame has come, these bytes replace it. */
export const lastDurationOf = sixBytes;

/** All of the file that comes before its first cluster. */
export function headOf({ width, height, fps, durationMs, size, keyFrames }: Head): Buffer {
  const duration = Buffer.alloc(8);
  duration.writeDoubleBE(durationMs);
  const info = element(ID.info, [
    whole(ID.timestampScale, 1_000_000),
    element(ID.duration, [duration]),
    text(ID.muxingApp, 'Wheelhouse'),
    text(ID.writingApp, 'Wheelhouse'),
  ]);
  const track = element(ID.trackEntry, [
    whole(ID.trackNumber, 1),
    whole(ID.trackUid, 1),
    whole(ID.trackType, 1),
    whole(ID.defaultDuration, Math.round(1e9 / fps)),
    text(ID.codecId, 'V_VP9'),
    element(ID.video, [whole(ID.pixelWidth, width), whole(ID.pixelHeight, height)]),
  ]);
  function contents(firstCluster: number): Buffer {
    const points = keyFrames.map(({ timeMs, offset }) => {
      const place = [whole(ID.cueTrack, 1), whole(ID.cueClusterPosition, firstCluster + offset)];
      return element(ID.cuePoint, [whole(ID.cueTime, timeMs), element(ID.cueTrackPositions, place)]);
    });
    return Buffer.concat([info, element(ID.tracks, [track]), element(ID.cues, points)]);
  }
  const { length } = contents(0);
  const kind = [text(ID.docType, 'webm'), whole(ID.docTypeVersion, 2), whole(ID.docTypeReadVersion, 2)];
  return Buffer.concat([element(ID.ebml, kind), opening(ID.segment, length + size), contents(length)]);
}
