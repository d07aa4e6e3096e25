// The Gregorian calendar, counted in years that start in March, so that a leap day is the last of its year.
const DAYS_IN_400_YEARS = 146_097;
/** Years count from −400, which keeps every division of a four-digit year's days positive. */
const FIRST_YEAR = -400;
const DAYS_BEFORE_1970 = 719_468 + DAYS_IN_400_YEARS;

function daysBeforeYear(years: i32): i32 {
  return years * 365 + years / 4 - years / 100 + years / 400;
}

/** From March, every five months have 153 days. */
function daysBeforeMonth(months: i32): i32 {
  return (153 * months + 2) / 5;
}

/** Days from 1970. */
export function dayOf(year: i32, month: i32, day: i32): i32 {
  const months = (year - FIRST_YEAR) * 12 + month - 3;
  return daysBeforeYear(months / 12) + daysBeforeMonth(months % 12) + day - 1 - DAYS_BEFORE_1970;
}

/** The date of a day from 1970, as the number 20260102. */
export function dateOf(day: i32): i32 {
  const days = day + DAYS_BEFORE_1970;
  let years = i32((i64(days) * 400) / DAYS_IN_400_YEARS) + 1;
  while (daysBeforeYear(years) > days) years--;
  const dayOfYear = days - daysBeforeYear(years);
  const month = (5 * dayOfYear + 2) / 153;
  const months = years * 12 + month + 2;
  return (months / 12 + FIRST_YEAR) * 10_000 + ((months % 12) + 1) * 100 + dayOfYear - daysBeforeMonth(month) + 1;
}
