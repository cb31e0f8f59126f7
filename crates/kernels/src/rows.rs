/// A value that is not zero, and the column (or row) that it stands in.
pub type Entry = (u32, f32);

/// A batch of sparse rows.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Rows {
    pub(crate) entries: Vec<Entry>,
    /// Where each row ends in `entries`.
    pub(crate) ends: Vec<usize>,
}

impl Rows {
    /// Appends a row. No column may stand in it twice.
    pub fn push(&mut self, row: impl IntoIterator<Item = Entry>) {
        self.entries.extend(row);
        self.ends.push(self.entries.len());
    }

    /// Removes the rows and keeps the memory.
    pub fn clear(&mut self) {
        self.entries.clear();
        self.ends.clear();
    }

    /// How many rows there are.
    pub fn len(&self) -> usize {
        self.ends.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.ends.is_empty()
    }

    /// One row.
    pub fn row(&self, row: usize) -> &[Entry] {
        &self.entries[self.span(row)]
    }

    /// The rows in order.
    pub fn iter(&self) -> impl Iterator<Item = &[Entry]> {
        (0..self.len()).map(|row| self.row(row))
    }

    /// The values of all rows, one after the other.
    pub fn values_mut(&mut self) -> impl Iterator<Item = &mut f32> {
        self.entries.iter_mut().map(|entry| &mut entry.1)
    }

    /// The entries of all rows, one after the other.
    pub fn entries(&self) -> &[Entry] {
        &self.entries
    }

    pub(crate) fn span(&self, row: usize) -> std::ops::Range<usize> {
        row.checked_sub(1).map_or(0, |before| self.ends[before])..self.ends[row]
    }

    /// Makes this the transpose of `rows`, which have `width` columns.
    pub fn transpose(&mut self, rows: &Self, width: usize) {
        self.ends.clear();
        self.ends.resize(width, 0);
        rows.entries.iter().for_each(|entry| self.ends[entry.0 as usize] += 1);
        let mut start = 0;
        for end in &mut self.ends {
            start += std::mem::replace(end, start);
        }
        self.entries.resize(start, (0, 0.0));
        for (number, row) in rows.iter().enumerate() {
            for &(column, value) in row {
                let end = &mut self.ends[column as usize];
                self.entries[*end] = (number as u32, value);
                *end += 1;
            }
        }
    }

    /// The rows one after the other, zeros and all.
    pub fn write_dense(&self, width: usize, dense: &mut Vec<f32>) {
        dense.clear();
        dense.resize(self.len() * width, 0.0);
        for (row, dense) in self.iter().zip(dense.chunks_mut(width)) {
            row.iter().for_each(|&(column, value)| dense[column as usize] = value);
        }
    }
}

impl<'a> FromIterator<&'a [Entry]> for Rows {
    fn from_iter<I: IntoIterator<Item = &'a [Entry]>>(rows: I) -> Self {
        let rows: Vec<&[Entry]> = rows.into_iter().collect();
        let mut all = Self { entries: rows.concat(), ends: Vec::with_capacity(rows.len()) };
        for row in rows {
            all.ends.push(all.ends.last().unwrap_or(&0) + row.len());
        }
        all
    }
}
