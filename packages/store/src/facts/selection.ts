/** An open end is infinite. */
export interface TimeSpan {
  sinceMs: number;
  untilMs: number;
}

export interface ReportSelection extends TimeSpan {
  setupIds: number[];
  /** Null for every series. */
  seriesIds: number[] | null;
}
