const two = (value: number): string => String(value).padStart(2, "0");

/** `weft-<command>-<date>[<time>]-<id>.csv.zst`, in local time. */
export function runFileName(command: string, id: string, now = new Date()): string {
  const date = `${now.getFullYear()}-${two(now.getMonth() + 1)}-${two(now.getDate())}`;
  const time = [now.getHours(), now.getMinutes(), now.getSeconds()].map(two).join("");
  return `weft-${command}-${date}[${time}]-${id}.csv.zst`;
}
