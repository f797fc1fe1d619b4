//! The shape of a set of numbers.

use serde::Serialize;

/// Roughly the most bins that a histogram has.
const BINS: f64 = 20.0;

/// Numbers in bins of one round width.
#[derive(Clone, Debug, Serialize)]
pub struct Histogram {
    /// The least.
    pub min: f64,
    /// The middle one, or the lower of the middle two.
    pub median: f64,
    /// The average.
    pub mean: f64,
    /// The greatest.
    pub max: f64,
    /// In ascending order, empty ones included.
    pub bins: Vec<Bin>,
}

/// The numbers from `from` up to, but not including, `to`.
#[derive(Clone, Debug, Serialize)]
pub struct Bin {
    /// Such as `7`, `20–29` or `1.5–2.0`.
    pub label: String,
    /// The lower bound.
    pub from: f64,
    /// The upper bound.
    pub to: f64,
    /// How many there are.
    pub count: u64,
}

impl Histogram {
    /// Takes finite numbers, each with how often it came up. With none, there is no histogram.
    pub fn of(mut numbers: Vec<(f64, u64)>) -> Option<Histogram> {
        numbers.sort_by(|a, b| a.0.total_cmp(&b.0));
        let (min, max) = (numbers.first()?.0, numbers.last()?.0);
        let total: u64 = numbers.iter().map(|(_, count)| count).sum();
        let mean = numbers.iter().map(|&(x, count)| x * (count as f64 / total as f64)).sum();
        let mut below = 0;
        let (median, _) = *numbers.iter().find(|(_, count)| {
            below += count;
            2 * below >= total
        })?;

        let scale = Scale::spanning(min, max, numbers.iter().all(|(x, _)| x.fract() == 0.0));
        let first = scale.bin_of(min);
        let position = |x| (scale.bin_of(x) - first) as usize;
        let mut bins: Vec<_> = (0..=position(max)).map(|n| scale.bin(first + n as f64)).collect();
        for (x, count) in numbers {
            bins[position(x)].count += count;
        }
        Some(Histogram { min, median, mean, max, bins })
    }
}

struct Scale {
    /// 1, 2 or 5 times a power of ten.
    width: f64,
    decimals: usize,
    whole: bool,
}

impl Scale {
    fn spanning(min: f64, max: f64, whole: bool) -> Scale {
        // Dividing first keeps the widest of ranges finite.
        let spread = max / BINS - min / BINS;
        let finest = if whole { 1.0 } else { 1e-300 };
        let least = spread.max(max.abs() * 1e-6).max(finest);
        let exponent = libm::floor(libm::log10(least));
        let widths = [1.0, 2.0, 5.0, 10.0].map(|digit| digit * libm::pow(10.0, exponent));
        let width = widths.into_iter().find(|&width| width >= least).unwrap_or(widths[3]);
        Scale { width, decimals: (-libm::floor(libm::log10(width) + 0.01)) as usize, whole }
    }

    fn bin_of(&self, x: f64) -> f64 {
        // Without the nudge, 0.3 would fall just short of the bin that starts at 0.3.
        (x / self.width + 1e-9).floor()
    }

    fn bin(&self, index: f64) -> Bin {
        let (from, to, decimals) = (index * self.width, (index + 1.0) * self.width, self.decimals);
        let dash = if from < 0.0 { " to " } else { "–" };
        let label = match self.whole {
            true if self.width == 1.0 => format!("{from}"),
            true => format!("{from}{dash}{}", to - 1.0),
            false => format!("{from:.decimals$}{dash}{to:.decimals$}"),
        };
        Bin { label, from, to, count: 0 }
    }
}

#[cfg(test)]
mod tests {
    use super::Histogram;

    fn bins(numbers: &[f64]) -> Vec<(String, u64)> {
        let histogram = Histogram::of(numbers.iter().map(|&x| (x, 1)).collect()).unwrap();
        histogram.bins.into_iter().filter(|bin| bin.count > 0).map(|bin| (bin.label, bin.count)).collect()
    }

    #[test]
    fn bins_have_round_bounds() {
        assert_eq!(bins(&[2.0, 2.0, 12.0]), [("2".into(), 2), ("12".into(), 1)]);
        assert_eq!(bins(&[18.0, 19.0, 85.0]), [("15–19".into(), 2), ("85–89".into(), 1)]);
        assert_eq!(bins(&[-1.0, 0.3, 0.9])[..2], [("-1.0 to -0.9".into(), 1), ("0.3–0.4".into(), 1)]);
    }

    #[test]
    fn extreme_numbers_make_few_bins() {
        for pair in [[f64::MIN, f64::MAX], [0.5, 0.5], [0.0, 5e-324], [1e18, 1e18 + 128.0], [-1e18, -1e18]] {
            let histogram = Histogram::of(pair.map(|x| (x, 1)).into()).unwrap();
            assert!(histogram.bins.len() <= 22, "{pair:?}");
            assert_eq!(histogram.bins.iter().map(|bin| bin.count).sum::<u64>(), 2);
        }
    }

    #[test]
    fn the_summary_weighs_each_number_by_its_count() {
        let histogram = Histogram::of(vec![(10.0, 1), (2.0, 3)]).unwrap();
        assert_eq!((histogram.min, histogram.median, histogram.mean, histogram.max), (2.0, 2.0, 4.0, 10.0));
    }
}
