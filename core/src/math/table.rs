//! Reads the published tables that are compiled into the crate from `data/`.

use super::curve::Curve;

/// A CSV table with `#` comments and a header row.
pub struct Table {
    header: Vec<&'static str>,
    pub rows: Vec<Vec<&'static str>>,
}

macro_rules! table {
    ($name:literal) => {
        $crate::math::table::Table::parse(include_str!(concat!(
            env!("CARGO_MANIFEST_DIR"),
            "/data/",
            $name,
            ".csv"
        )))
    };
}
pub(crate) use table;

pub fn number(cell: &str) -> f64 {
    cell.parse().expect("built-in tables hold numbers")
}

impl Table {
    pub fn parse(text: &'static str) -> Self {
        let mut rows = text
            .lines()
            .filter(|line| !line.starts_with('#'))
            .map(|line| line.split(',').collect());
        Self { header: rows.next().expect("built-in tables have a header"), rows: rows.collect() }
    }

    /// A column against the first, which holds frequencies.
    pub fn column(&self, name: &str) -> Curve {
        let at = self.header.iter().position(|&column| column == name).expect("a built-in column");
        Curve::new(self.rows.iter().map(|row| (number(row[0]), number(row[at]))))
    }

    /// The row whose first cells are `key`, against the frequencies in the header.
    pub fn row(&self, key: &[&str]) -> Curve {
        let row = self.rows.iter().find(|row| row.starts_with(key)).expect("a built-in row");
        let cells = self.header.iter().zip(row).skip(key.len());
        Curve::new(cells.map(|(hz, cell)| (number(hz), number(cell))))
    }
}
