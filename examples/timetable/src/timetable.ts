import { overlaps, type Day, type Lesson } from '@/lesson.js';

export class Timetable {
  private readonly lessons: Lesson[] = [];

  constructor(private readonly mostPerDay = 6) {}

  add(lesson: Lesson): number {
    if (this.on(lesson.day).length >= this.mostPerDay) throw new RangeError('the day is full');
    const clash = this.clashWith(lesson);
    if (clash) throw new Error(`${lesson.subject} clashes with ${clash.subject}`);
    return this.lessons.push(lesson);
  }

  /** A day's lessons, the earliest first. */
  on(day: Day): Lesson[] {
    return this.lessons.filter((lesson) => lesson.day === day).sort((a, b) => a.start - b.start);
  }

  private clashWith(lesson: Lesson): Lesson | undefined {
    return this.lessons.find((other) => overlaps(lesson, other));
  }
}
