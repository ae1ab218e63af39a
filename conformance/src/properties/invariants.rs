//! Checks the invariants against a trace.

use super::{Property, Sample, SceneDef, Trace, Verdict};

/// A hard impact may separate a joint for this long, in s.
const JOINT_RECOVERY: f32 = 0.25;

/// The verdict of `trace` on `property`, or `None` unless that is an invariant which applies to
/// `scene`.
pub fn judge(property: Property, scene: &SceneDef, trace: &Trace) -> Option<Verdict> {
    let samples = &trace.samples[..];
    let peak = |measure: fn(&Sample) -> f32| {
        greatest(property, samples.iter().map(|sample| (sample.time, measure(sample))))
    };
    Some(match property {
        Property::Finite => {
            let time = samples.last().map_or(0.0, |sample| sample.time);
            Verdict::new(property, trace.breakdown.is_some().into(), time)
        }
        Property::NoExplosion | Property::NoEnergyGain => peak(|sample| sample.energy),
        Property::EnergyKept if scene.is_conservative() => peak(|sample| -sample.energy),
        Property::Momentum if scene.is_free() => peak(|sample| sample.momentum),
        Property::AngularMomentum if scene.is_free() => peak(|sample| sample.angular_momentum),
        Property::JointsHold if !scene.joints.is_empty() => {
            greatest(property, lasting_joint_errors(samples))
        }
        Property::NoTunnelling if !scene.ground.floor.is_empty() => {
            // A body that sinks in and comes back out is not lost.
            let final_run = samples.iter().rev().take_while(|sample| sample.lost > 0);
            let lost = samples.last().map_or(0, |sample| sample.lost);
            Verdict::new(property, lost as f32, final_run.last().map_or(0.0, |it| it.time))
        }
        Property::Stands if scene.stable => peak(|sample| sample.displacement),
        _ => return None,
    })
}

/// Counts the gravest invariants that the `trace` of a `carried` scene breaks.
pub fn judge_safety(carried: &SceneDef, trace: &Trace) -> Verdict {
    let verdicts = [Property::Finite, Property::NoExplosion, Property::NoTunnelling]
        .map(|property| judge(property, carried, trace).filter(|verdict| !verdict.holds()));
    let times = verdicts.iter().flatten().map(|verdict| verdict.time);
    let first = times.clone().reduce(f32::min).unwrap_or(0.0);
    Verdict::new(Property::SafeCarried, times.count() as f32, first)
}

/// A verdict on the greatest of `values`, which are pairs of a time and a measurement. Its time is
/// that of the first value over the limit.
pub fn greatest(property: Property, values: impl Iterator<Item = (f32, f32)>) -> Verdict {
    let mut verdict = Verdict::new(property, 0.0, 0.0);
    for (time, value) in values {
        if value > verdict.measured {
            let time = if verdict.holds() { time } else { verdict.time };
            verdict = Verdict::new(property, value, time);
        }
    }
    verdict
}

/// At each time, the least joint error of the last [`JOINT_RECOVERY`].
fn lasting_joint_errors(samples: &[Sample]) -> impl Iterator<Item = (f32, f32)> {
    samples.iter().enumerate().map(|(step, &Sample { time, .. })| {
        let first = samples.partition_point(|sample| sample.time < time - JOINT_RECOVERY);
        let errors = samples[first..=step].iter().map(|sample| sample.joint_error);
        (time, errors.fold(f32::INFINITY, f32::min))
    })
}
