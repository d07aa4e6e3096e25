/** The part of jStat that weft uses. It ships no typings. */
declare module "jstat" {
  const jStat: {
    studentt: {
      cdf(t: number, degreesOfFreedom: number): number;
      inv(probability: number, degreesOfFreedom: number): number;
    };
  };
  export default jStat;
}
