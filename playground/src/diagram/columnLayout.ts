/** Positions boxes in columns, and connects them from left to right with horizontal and vertical lines. */

export interface Point {
  x: number;
  y: number;
}

export interface Box {
  /** The indexes of a layout start at 0, and skip no column. */
  columnIndex: number;
  /** Orders the boxes of a column whose order is not determined by the segments that reach them. */
  sortKey: number;
  width: number;
  height: number;
}

/** A point on the side of `box`, `offset` pixels below its top. */
export interface Port {
  box: Box;
  offset: number;
}

/** A line from the right side of a box to the left side of one in the next column. */
export interface Segment {
  source: Port;
  target: Port;
}

const ROW_GAP = 10;
/** The distance between two columns that have no track, which is a vertical line, between them. */
const COLUMN_GAP = 28;
/** The distances from a track to the column on its left, to the next track, and to the column on its right. */
const TRACK_GAP = { left: 25, between: 7, right: 12 };

/** Returns the total size, the position of each box, and the two corners of each segment that is not straight. */
export function layOutColumns(boxes: Box[], segments: Segment[]) {
  const tops = new Map<Box, number>();
  const positions = new Map<Box, Point>();
  const corners = new Map<Segment, Point[]>();
  const getY = ({ box, offset }: Port) => (tops.get(box) ?? 0) + offset;
  let width = 0;

  for (let columnIndex = 0; positions.size < boxes.length; columnIndex++) {
    const column = boxes.filter((box) => box.columnIndex === columnIndex);
    const incomingSegments = segments.filter(({ target }) => target.box.columnIndex === columnIndex);
    for (const [box, top] of stackBoxes(column, incomingSegments, getY)) tops.set(box, top);

    const bentSegments = incomingSegments.filter(({ source, target }) => getY(source) !== getY(target));
    const tracks = assignTracks(bentSegments, getY);
    const getTrackX = (trackIndex: number) => width + TRACK_GAP.left + trackIndex * TRACK_GAP.between;
    for (const segment of bentSegments) {
      const x = getTrackX(tracks.indexOf(getY(segment.target)));
      const points = [segment.source, segment.target].map((port) => ({ x, y: getY(port) }));
      corners.set(segment, points);
    }

    const straightLeft = columnIndex === 0 ? 0 : width + COLUMN_GAP;
    const left = tracks.length > 0 ? getTrackX(tracks.length - 1) + TRACK_GAP.right : straightLeft;
    for (const box of column) positions.set(box, { x: left, y: tops.get(box) ?? 0 });
    width = left + Math.max(0, ...column.map((box) => box.width));
  }
  const height = Math.max(0, ...boxes.map((box) => getY({ box, offset: box.height })));
  return { width, height, positions, corners };
}

/** Returns the top of each box. A box's median segment is straight, unless the box above it occupies that space. */
function stackBoxes(column: Box[], incomingSegments: Segment[], getY: (port: Port) => number) {
  const items = column.map((box) => {
    const segments = incomingSegments.filter(({ target }) => target.box === box);
    const median = segments.sort((a, b) => getY(a.source) - getY(b.source))[Math.floor((segments.length - 1) / 2)];
    return median
      ? { box, entryY: getY(median.source), preferredTop: getY(median.source) - median.target.offset }
      : { box, entryY: Number.MAX_SAFE_INTEGER, preferredTop: 0 };
  });
  items.sort((a, b) => a.entryY - b.entryY || a.box.sortKey - b.box.sortKey);
  const tops = new Map<Box, number>();
  let minTop = 0;
  for (const { box, preferredTop } of items) {
    const top = Math.max(minTop, preferredTop);
    tops.set(box, top);
    minTop = top + box.height + ROW_GAP;
  }
  return tops;
}

/**
 * Returns the `y` at which each track ends, from left to right. Segments that end at the same point share a track. In
 * this order, two segments that run in the same direction neither cross nor overlap.
 */
function assignTracks(segments: Segment[], getY: (port: Port) => number) {
  const getSortKey = ({ source, target }: Segment) => Math.sign(getY(source) - getY(target)) * getY(target);
  return [...new Set(segments.toSorted((a, b) => getSortKey(a) - getSortKey(b)).map(({ target }) => getY(target)))];
}
