//! Anyone's predictions, matched with a survey's scans so that they are judged as a model's answers are.

use std::collections::HashMap;

use survey::{Label, Level, Prediction, Spellings, Survey, Truth};

use crate::{Error, Evaluation, Fix, Status};

impl Evaluation {
    /// Matches `predictions` with the scans of `survey`: by name if both have names, and else in order. A
    /// scan that none names counts as not located.
    pub fn of_predictions(survey: Survey, predictions: Vec<Prediction>) -> Result<Self, Error> {
        let mut spellings: [Spellings; 3] = Default::default();
        let mut respell = |level: &Level, room: &Label| {
            let labels = [&level.floor, &level.building, room];
            std::array::from_fn(|kind| spellings[kind].first(labels[kind].clone()))
        };
        for record in &survey.records {
            respell(&record.level, &record.room);
        }
        let mut knows = [false; 3];
        let fix = |Prediction { answer, radius, floor_probability, unfamiliar, .. }| {
            let (Truth { position, .. }, labels): (_, [Label; 3]) =
                (&answer, respell(&answer.level, &answer.room));
            knows = std::array::from_fn(|kind| knows[kind] || labels[kind].is_some());
            let [floor, building, room] = labels;
            let status = match (position.is_some() || room.is_some(), unfamiliar) {
                (false, _) => Status::NoSignal,
                (_, true) => Status::Unfamiliar,
                _ => Status::Ok,
            };
            let level = Level { building, floor };
            Fix {
                status,
                position: *position,
                radius,
                level,
                floor_probability,
                room,
                ..Fix::default()
            }
        };
        let fixes = in_order(&survey, predictions)?.into_iter().map(fix).collect();
        Ok(Self { survey, fixes, in_training: 0, knows })
    }
}

fn in_order(survey: &Survey, mut predictions: Vec<Prediction>) -> Result<Vec<Prediction>, Error> {
    let scans = survey.records.len();
    // A spreadsheet leaves empty rows at the end.
    while predictions.len() > scans && predictions.last() == Some(&Prediction::default()) {
        predictions.pop();
    }
    let name = |id: &Label| survey::label(id.as_deref()?);
    let ours: Option<Vec<_>> =
        survey.records.iter().map(|record| name(&record.scan.tags.id)).collect();
    let theirs: Vec<_> =
        predictions.iter().filter_map(|prediction| name(&prediction.scan)).collect();
    let Some(ours) = ours.filter(|ours| !theirs.is_empty() && *ours != theirs) else {
        let rows = predictions.len();
        return (rows == scans).then_some(predictions).ok_or_else(|| {
            Error::Survey(format!("{rows} predictions for {scans} scans\n  Give a row for each scan, with empty cells if it has no answer; or a column `scan` in both."))
        });
    };
    let mut numbers = HashMap::new();
    if let Some((twice, _)) =
        ours.iter().zip(0..).find(|&(id, number)| numbers.insert(id, number).is_some())
    {
        return Err(Error::Survey(format!(
            "the survey has two scans called {twice}\n  Give the predictions in its order."
        )));
    }
    let mut matched = vec![None; scans];
    for prediction in
        predictions.into_iter().filter(|prediction| *prediction != Prediction::default())
    {
        let id = name(&prediction.scan)
            .ok_or_else(|| Error::Survey("a prediction names no scan".into()))?;
        let unknown = || Error::Survey(format!("the survey has no scan called {id}"));
        let number: usize = *numbers.get(&id).ok_or_else(unknown)?;
        if matched[number].replace(prediction).is_some() {
            return Err(Error::Survey(format!(
                "scan {id} has two predictions\n  Keep each method and seed in a file of its own."
            )));
        }
    }
    Ok(matched.into_iter().map(Option::unwrap_or_default).collect())
}
