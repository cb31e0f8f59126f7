//! Training the paper's agent.

use agent::env::{self, Moves};
use agent::{Schedule, Settings, Training};
use anyhow::{Result, ensure};
use datasets::{Library, Part};
use dqn::{Backend, Entry, Learner, Rows, Scratch, Transition};
use rayon::prelude::*;
use serde_json::json;
use store::Archive;
use survey::random::stream;
use survey::{Level, Survey, label};

use crate::peer::{Peer, put_survey};
use crate::rounds::{Rounds, timed};

const MID_TRAINING: usize = 400;
const UPDATES: usize = 100;
/// A curve runs in slices of this many iterations, ours and the peer's by turns.
const SLICE: usize = 50;

/// `online` is timed over this many episodes, after so many iterations of them.
const ONLINE_EPISODES: usize = 100;
const ONLINE_ITERATIONS: usize = 60;

/// The training scans of Fig. 5.
fn floor(library: &Library) -> Result<Survey> {
    let level = Level { building: label("1"), floor: label("1") };
    let floor = crate::uji(library, Part::Train)?.filter(|_, record| record.level == level);
    Ok(survey::split::at_random(&floor, 0.2, 1).0)
}

fn put_transitions(archive: &mut Archive, transitions: &[Transition], width: usize) {
    let dense = |state: Option<&Vec<Entry>>| {
        let mut row = vec![0.0; width];
        state.into_iter().flatten().for_each(|&(input, value)| row[input as usize] = value);
        row
    };
    let column = |value: fn(&Transition) -> f32| transitions.iter().map(value).collect::<Vec<_>>();
    archive.put(
        "states",
        &transitions.iter().flat_map(|t| dense(Some(&t.state))).collect::<Vec<f32>>(),
    );
    archive.put(
        "next",
        &transitions.iter().flat_map(|t| dense(t.next.as_ref())).collect::<Vec<f32>>(),
    );
    archive.put("actions", &column(|t| t.action as f32));
    archive.put("rewards", &column(|t| t.reward));
    archive.put("goes_on", &column(|t| f32::from(t.next.is_some())));
}

pub fn update(library: &Library, peer: &mut Peer) -> Result<()> {
    let survey = floor(library)?;
    let settings = Settings::default();
    let mut training = Training::new(&settings, &survey, 1)?;
    for (stage, until) in [("a fresh network", 1), ("mid-training", MID_TRAINING)] {
        while training.iteration() < until {
            training.iterate()?;
        }
        let network = training.learner().network();
        let mut archive = Archive::default();
        let transitions: Vec<Transition> = training.learner().replay().iter().cloned().collect();
        training.save(&mut archive)?;
        put_transitions(&mut archive, &transitions, network.inputs());
        peer.share(&archive)?;

        // Without dropout, and with a memory of one batch, an update is the same on both sides.
        let random = &mut stream(1, "bench", 0);
        let fixed = dqn::Settings {
            dropout: 0.0,
            memory: settings.learner.batch,
            ..settings.learner.clone()
        };
        let mut learner = Learner::new(&fixed, network.snapshot()?)?;
        transitions[..fixed.batch]
            .iter()
            .for_each(|transition| learner.remember(transition.clone()));
        for theirs in peer.call("losses", json!([8]))?.1 {
            let ours = learner.update(random)?.unwrap_or_default();
            ensure!(
                (ours / theirs - 1.0).abs() < 0.01,
                "the losses differ: {ours} here, {theirs} in PyTorch"
            );
        }

        let mut states = Rows::default();
        let mut scratch = Scratch::default();
        transitions.iter().for_each(|transition| states.push(transition.state.iter().copied()));
        network.predict(&states, &mut scratch)?;
        let live: Vec<String> =
            network.live(&scratch).iter().map(|share| format!("{:.0}%", 100.0 * share)).collect();
        let mut ours = |backend| {
            let mut learner = Learner::new(
                &dqn::Settings { backend, ..settings.learner.clone() },
                network.snapshot()?,
            )?;
            learner.restore(&archive)?;
            timed(|| (0..UPDATES).try_for_each(|_| Ok(learner.update(random).map(drop)?)))
        };
        let work = format!("One update, {stage} (live: {})", live.join(", "));
        Rounds::run(7, || Ok((ours(Backend::Tuned)?, peer.call("updates", json!([UPDATES]))?.0)))?
            .print(&work, "PyTorch", UPDATES);
        if until == MID_TRAINING {
            Rounds::run(2, || Ok((ours(Backend::Tuned)?, ours(Backend::Plain)?)))?.print(
                "The same",
                "Our plain candle path",
                UPDATES,
            );
        }
    }
    Ok(())
}

pub fn curve(library: &Library, peer: &mut Peer) -> Result<()> {
    let survey = floor(library)?;
    let settings = Settings::default();
    let mut archive = Archive::default();
    put_survey(&mut archive, "train", &survey, &survey);
    peer.share(&archive)?;
    let mut training = Training::new(&settings, &survey, 1)?;
    let mut our_iow = Vec::new();
    let mut their_iow = Vec::new();
    let rounds = Rounds::run(settings.iterations / SLICE, || {
        our_iow.clear();
        let ours = timed(|| {
            (0..SLICE).try_for_each(|_| {
                training
                    .iterate()
                    .and_then(|_| training.measure())
                    .map(|means| our_iow.push(means.iow))
                    .map_err(Into::into)
            })
        })?;
        let theirs;
        (theirs, their_iow) = peer.call("iterations", json!([SLICE]))?;
        Ok((ours, theirs))
    })?;
    let [ours, theirs] = [our_iow, their_iow].map(|iow| survey::mean(iow).unwrap_or_default());
    // The two draw other random numbers, so they agree as two seeds do.
    ensure!(
        (ours - theirs).abs() < 0.05,
        "the curves end apart: IoW {ours} here, {theirs} in PyTorch"
    );
    rounds.print_total(
        &format!("A whole Fig. 5 curve (final IoW {ours:.2}; the peer's {theirs:.2})"),
        "PyTorch",
    );
    Ok(())
}

/// Algorithm 1 to the letter, which acts on one state at a time and updates after every step. Both sides go
/// on from the same network and memory, in the middle of our own run with ε falling faster.
pub fn online(library: &Library, peer: &mut Peer) -> Result<()> {
    let survey = floor(library)?;
    let learner = dqn::Settings { epsilon_decay: 0.9, ..Default::default() };
    let settings = Settings {
        schedule: Schedule::Online,
        episodes: Some(ONLINE_EPISODES),
        learner,
        ..Settings::default()
    };
    let mut training = Training::new(&settings, &survey, 1)?;
    let mut archive = Archive::default();
    while training.iteration() < ONLINE_ITERATIONS {
        training.iterate()?;
    }
    training.save(&mut archive)?;
    let transitions: Vec<Transition> = training.learner().replay().iter().cloned().collect();
    put_transitions(&mut archive, &transitions, training.learner().network().inputs());
    put_survey(&mut archive, "train", &survey, &survey);
    peer.share(&archive)?;
    let epsilon = settings.learner.epsilon(ONLINE_ITERATIONS);
    let rounds = Rounds::run(5, || {
        training.restore(&archive)?;
        let mut steps = 0.0;
        let ours = timed(|| Ok(training.iterate().map(|means| steps = means.steps)?))?;
        let (theirs, their_steps) = peer.call("online", json!([ONLINE_EPISODES, epsilon]))?;
        ensure!(
            (their_steps[0] / steps - 1.0).abs() < 0.25,
            "episodes take {steps} steps here, {} in PyTorch",
            their_steps[0]
        );
        Ok((ours / steps, theirs / their_steps[0]))
    })?;
    rounds.print("One step of `online`, with its update", "PyTorch", ONLINE_EPISODES);
    Ok(())
}

pub fn threads(library: &Library) -> Result<()> {
    let survey = floor(library)?;
    let settings = Settings { iterations: 30, ..Settings::default() };
    let four_runs = |threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build()?;
        let run = |seed: u64| {
            let mut archive = Archive::default();
            settings.fit(&survey, seed)?.save(&mut archive)?;
            anyhow::Ok(archive)
        };
        let mut weights = Vec::new();
        let seconds = timed(|| {
            pool.install(|| (0..4_u64).into_par_iter().map(run).collect::<Result<_>>())
                .map(|all| weights = all)
        })?;
        anyhow::Ok((seconds, weights))
    };
    let rounds = Rounds::run(3, || {
        let two = four_runs(2)?;
        let one = four_runs(1)?;
        ensure!(two.1 == one.1, "the weights depend on the number of threads");
        Ok((two.0, one.0))
    })?;
    rounds.print("Four runs of 30 iterations on two threads", "Our own, on one", 1);
    Ok(())
}

/// What a head in ordinary candle costs.
pub fn dueling(library: &Library) -> Result<()> {
    let mut settings = Settings::default();
    settings.learner.dueling = true;
    beside_the_paper(&floor(library)?, &[("a dueling head", settings)])
}

/// What the other moves and the method `dqn` cost.
pub fn moves(library: &Library) -> Result<()> {
    let with = |moves| Settings {
        env: env::Settings { moves, ..Default::default() },
        ..Default::default()
    };
    let variants = [
        ("nine moves", with(Moves::Nine)),
        ("bisection", with(Moves::Bisection)),
        ("bisection in three dimensions", with(Moves::Bisection3d)),
        ("the settings of `dqn`", Settings::generalising()),
    ];
    beside_the_paper(&floor(library)?, &variants)
}

/// Times an update of each of the `variants`. All learners have trained for equally long, and keep their own weights
/// and memories.
fn beside_the_paper(survey: &Survey, variants: &[(&str, Settings)]) -> Result<()> {
    let trained = |settings: &Settings| {
        let mut training = Training::new(settings, survey, 1)?;
        let mut archive = Archive::default();
        while training.iteration() < MID_TRAINING {
            training.iterate()?;
        }
        training.save(&mut archive)?;
        anyhow::Ok((settings.learner.clone(), training.learner().network().snapshot()?, archive))
    };
    let random = &mut stream(1, "bench", 0);
    let mut updates = |(settings, network, archive): &(dqn::Settings, dqn::Network, Archive)| {
        let mut learner = Learner::new(settings, network.snapshot()?)?;
        learner.restore(archive)?;
        timed(|| (0..UPDATES).try_for_each(|_| Ok(learner.update(random).map(drop)?)))
    };
    let paper = trained(&Settings::default())?;
    for (name, settings) in variants {
        let variant = trained(settings)?;
        let rounds = Rounds::run(15, || Ok((updates(&variant)?, updates(&paper)?)))?;
        rounds.print(&format!("One update with {name}, mid-training"), "Our own, without", UPDATES);
    }
    Ok(())
}
