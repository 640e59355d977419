export type Clock = '12h' | '24h';

/**
 * The minutes since midnight.
 * @example
 * parseTime('09:30'); // => 570
 */
export function parseTime(text: string): number {
  const match = /^(\d{1,2}):(\d{2})$/.exec(text);
  if (!match) throw new SyntaxError(`not a time: ${text}`);
  return Number(match[1]) * 60 + Number(match[2]);
}

export function formatTime(minutes: number, clock: Clock = '24h'): string {
  const hours = Math.floor(minutes / 60);
  const rest = String(minutes % 60).padStart(2, '0');
  if (clock === '24h') return `${hours}:${rest}`;
  return `${hours % 12 || 12}:${rest} ${hours < 12 ? 'am' : 'pm'}`;
}
