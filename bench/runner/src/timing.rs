//! Measures the run time of functions.

use std::time::{Duration, Instant};

use anyhow::Result;

pub(crate) type Workload<'a> = &'a dyn Fn() -> Result<()>;

const MIN_ROUNDS: usize = 9;

/// A measurement runs for at least this long for each of its workloads.
const MIN_DURATION: Duration = Duration::from_millis(500);

/// Returns the median duration of each of `workloads`, after one warm-up run.
///
/// The runs are interleaved in rotating order, so that other load on the machine affects all workloads equally.
pub(crate) fn measure_interleaved<const N: usize>(workloads: [Workload; N]) -> Result<[Duration; N]> {
    workloads.iter().try_for_each(|workload| workload())?;
    let mut samples = [const { Vec::new() }; N];
    let (start, mut round) = (Instant::now(), 0);
    while round < MIN_ROUNDS || start.elapsed() < MIN_DURATION * N as u32 {
        for index in (0..N).map(|offset| (offset + round) % N) {
            let sample_start = Instant::now();
            workloads[index]()?;
            samples[index].push(sample_start.elapsed());
        }
        round += 1;
    }
    Ok(samples.map(|mut durations| compute_percentile(&mut durations, 50)))
}

/// Returns the value below which `percent` percent of `samples` lie. `samples` must not be empty, and is reordered.
pub(crate) fn compute_percentile(samples: &mut [Duration], percent: usize) -> Duration {
    *samples.select_nth_unstable((samples.len() - 1) * percent / 100).1
}
