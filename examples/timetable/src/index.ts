export { formatTime, parseTime } from './time.js';
export { Timetable } from './timetable.js';
export { Day, overlaps, type Lesson } from './lesson.js';
