//! Reading a survey, and locating scans in it.

use anyhow::{Result, ensure};
use datasets::{Library, Manifest, Part};
use ingest::{Options, Source};
use locator::{Model, Query, Tracker};
use serde_json::json;
use store::Archive;
use survey::{Point, Scan, Score, Survey};

use crate::peer::{Peer, put_survey};
use crate::rounds::{Rounds, timed};

/// UJIIndoorLoc's official split, which the peer then has too.
fn shared_split(library: &Library, peer: &mut Peer) -> Result<(Survey, Survey)> {
    let train = crate::uji(library, Part::Train)?;
    let mut archive = Archive::default();
    let test = crate::uji(library, Part::Test)?.aligned_with(&train)?;
    put_survey(&mut archive, "train", &train, &train);
    put_survey(&mut archive, "test", &test, &train);
    peer.share(&archive)?;
    Ok((train, test))
}

fn scans(survey: &Survey) -> Vec<&Scan> {
    survey.records.iter().map(|record| &record.scan).collect()
}

pub fn knn(library: &Library, peer: &mut Peer) -> Result<()> {
    let (train, test) = shared_split(library, peer)?;
    let euclidean = knn_init::Settings::paper();
    let sorensen = knn_init::Settings::default();
    // scikit-learn takes so long over Sørensen distance that it gets fewer scans.
    for (work, settings, function, name, count) in [
        (
            "Exact 5-NN, Euclidean, a scan of a batch",
            euclidean,
            "sklearn_euclidean",
            "scikit-learn",
            test.records.len(),
        ),
        ("The same", euclidean, "faiss_euclidean", "FAISS, flat", test.records.len()),
        ("Exact 5-NN, Sørensen", sorensen, "sklearn_sorensen", "scikit-learn", 200),
    ] {
        let model = settings.fit_survey(&train)?;
        let queries = &scans(&test)[..count];
        // Ties may fall to other rows, so it is the distances that must agree.
        for (scan, theirs) in
            queries.iter().zip(peer.call(function, json!([count]))?.1.chunks(settings.k))
        {
            for (ours, theirs) in
                model.neighbours(scan)?.iter().flat_map(|found| found.as_slice()).zip(theirs)
            {
                ensure!(
                    (ours.distance - theirs).abs() <= 1e-3 * theirs,
                    "a distance is {} here, {theirs} in {name}",
                    ours.distance
                );
            }
        }
        Rounds::run(5, || {
            Ok((timed(|| Ok(model.locate_all(queries)?))?, peer.call(function, json!([count]))?.0))
        })?
        .print(work, name, count);
    }
    Ok(())
}

/// The default model of UJIIndoorLoc.
pub fn model(train: &Survey) -> Result<Model> {
    eprintln!("training zoom on UJIIndoorLoc");
    Ok(locator::Settings::default().fit(train)?)
}

pub fn locate(library: &Library, peer: &mut Peer) -> Result<()> {
    let (train, test) = shared_split(library, peer)?;
    let model = model(&train)?;
    let records = &test.records[..200];
    let one_by_one = || {
        records
            .iter()
            .map(|record| Ok(model.locate(&record.scan, Query::default())?.position))
            .collect::<Result<Vec<_>>>()
    };
    // They are different methods, so the check is that ours is not the less accurate.
    let theirs = peer.call("sklearn_one_by_one", json!([records.len()]))?.1;
    let theirs: Vec<_> = theirs.as_chunks().0.iter().map(|&xy| Some(Point::from(xy))).collect();
    let [ours, theirs] = [one_by_one()?, theirs]
        .map(|answers| Score::of(answers.into_iter().zip(test.positions())).mean());
    ensure!(ours <= theirs, "the mean error is {ours:?} here, {theirs:?} in scikit-learn");
    let rounds = Rounds::run(5, || {
        Ok((timed(one_by_one)?, peer.call("sklearn_one_by_one", json!([records.len()]))?.0))
    })?;
    rounds.print("One scan located by `zoom`", "scikit-learn's KNN `predict`", records.len());

    let walks = survey::Simulation::default().walks(2000, 1);
    let small = locator::Settings::default().fit(&walks.filter(|scan, _| scan < 1000))?;
    track("A scan of a simulated walk, tracked", &small, &scans(&walks)[1000..])?;
    // In the order of the file its scans are leaps, after which the filter would keep starting again.
    let mut by_place = test.records.clone();
    by_place.sort_by_key(|record| (record.level.to_string(), record.position.key()));
    by_place.iter_mut().for_each(|record| record.scan.tags.time = None);
    track("A scan of UJIIndoorLoc, tracked", &model, &scans(&test.with(by_place)))
}

fn track(work: &str, model: &Model, scans: &[&Scan]) -> Result<()> {
    let query = Query::default();
    let tracked = || {
        let mut tracker = Tracker::default();
        scans
            .iter()
            .map(|scan| Ok(model.track(&mut tracker, scan, query)?))
            .collect::<Result<Vec<_>>>()
    };
    let single =
        || scans.iter().map(|scan| Ok(model.locate(scan, query)?)).collect::<Result<Vec<_>>>();
    Rounds::run(5, || Ok((timed(tracked)?, timed(single)?)))?.print(
        work,
        "The same scan alone",
        scans.len(),
    );
    Ok(())
}

pub fn read(library: &Library, peer: &mut Peer) -> Result<()> {
    let path = library.fetch(&Manifest::named("ujiindoorloc")?, Part::Train)?.remove(0);
    let ours =
        || Ok(ingest::read(&Source::File(path.clone()), &Options::default())?.into_survey()?);
    let survey = ours()?;
    let dbm = || {
        survey
            .records
            .iter()
            .flat_map(|record| record.scan.readings())
            .map(|reading| f64::from(reading.dbm))
    };
    let sums = [survey.records.len() as f64, dbm().count() as f64, dbm().sum()];
    ensure!(peer.call("read_csv", json!([path]))?.1 == sums, "pandas finds other readings");
    Rounds::run(7, || Ok((timed(ours)?, peer.call("read_csv", json!([path]))?.0)))?.print(
        "Reading UJIIndoorLoc",
        "`pandas.read_csv`",
        1,
    );
    Ok(())
}
