export enum Day { Monday = 1, Tuesday, Wednesday, Thursday, Friday }

export interface Lesson {
  subject: string;
  day: Day;
  /** Minutes since midnight. */
  start: number;
  length?: number;
}

const USUAL_LENGTH = 45;

export const endOf = (lesson: Lesson): number => lesson.start + (lesson.length ?? USUAL_LENGTH);

export function overlaps(first: Lesson, second: Lesson): boolean {
  return first.day === second.day && first.start < endOf(second) && second.start < endOf(first);
}
