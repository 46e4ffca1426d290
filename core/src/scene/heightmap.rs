//! Terrain as a grid of heights, and how that becomes triangles.

use crate::base::error::{Result, Within, invalid};
use crate::base::reflect::record;
use crate::base::validate::{LARGEST_COORDINATE, between, each, positive, vector};
use crate::geometry::Vec3;
use crate::world::Frame;

record! {
    /// Ground whose heights are given on a grid. The height in row `i` and column `j` is at
    /// `origin + cell * (i, j)` along the frame's two level axes, in the order x, y, z.
    pub struct Heightmap {
        /// Row after row, above `origin`, in the frame's unit.
        heights: Vec<f64>;
        /// The length of a row. There are at least 2 rows and 2 columns.
        columns: u32;
        /// From one height to the next, in the frame's unit: 1 value, or one for each level axis.
        /// Default 1.
        cell: Vec<f64> => each(positive(LARGEST_COORDINATE));
        /// Where row 0 and column 0 are: a point, or 2 values along the level axes. Default: zero.
        origin: Vec<f64> => each(coordinate);
    }
}

fn coordinate(value: &f64) -> Result<()> {
    between(-LARGEST_COORDINATE, LARGEST_COORDINATE)(value)
}

impl Heightmap {
    pub(super) fn is_given(&self) -> bool {
        *self != Self::default()
    }

    pub(super) fn triangle_count(&self) -> usize {
        let columns = self.columns as usize;
        let rows = self.heights.len().checked_div(columns).unwrap_or(0);
        2 * rows.saturating_sub(1) * columns.saturating_sub(1)
    }

    /// Two for each cell, which meet on the diagonal from its lowest row and column. They face up.
    pub(super) fn triangles(&self, frame: Frame) -> Result<impl Iterator<Item = [Vec3; 3]>> {
        let (points, columns) = (self.points(frame)?, self.columns as usize);
        let [along_i, along_j] = [columns, 1].map(|index| (points[index] - points[0]).xy());
        let is_mirrored = along_i.perp(&along_j) < 0.0;
        Ok((0..self.triangle_count()).map(move |triangle| {
            let cell = triangle / 2;
            let first = cell + cell / (columns - 1);
            let opposite = first + columns + 1;
            let [b, c] =
                if triangle % 2 == 0 { [first + columns, opposite] } else { [opposite, first + 1] };
            if is_mirrored { [first, c, b] } else { [first, b, c] }.map(|index| points[index])
        }))
    }

    fn points(&self, frame: Frame) -> Result<Vec<Vec3>> {
        let (count, columns) = (self.heights.len(), self.columns as usize);
        if self.triangle_count() == 0 || !count.is_multiple_of(columns) {
            let problem = invalid(format_args!(
                "has {count} values in rows of {columns}; it needs whole rows, and at least 2 by 2"
            ));
            return Err(problem).within("heights");
        }
        let (cell, origin) = (self.cell().within("cell")?, self.origin(frame).within("origin")?);
        let ([first_axis, second_axis], up_axis) = (frame.level_axes(), frame.up_axis());
        let mut points = Vec::with_capacity(count);
        for (i, row) in self.heights.chunks(columns).enumerate() {
            for (j, height) in row.iter().enumerate() {
                let mut point = origin;
                point[first_axis] += cell[0] * i as f64;
                point[second_axis] += cell[1] * j as f64;
                point[up_axis] += height;
                vector(&point).within_row("", j).within_row("heights", i)?;
                points.push(frame.vector_in(point));
            }
        }
        Ok(points)
    }

    fn cell(&self) -> Result<[f64; 2]> {
        match self.cell[..] {
            [] => Ok([1.0; 2]),
            [side] => Ok([side; 2]),
            [first, second] => Ok([first, second]),
            _ => Err(invalid(format_args!("must have 1 or 2 values, not {}", self.cell.len()))),
        }
    }

    fn origin(&self, frame: Frame) -> Result<[f64; 3]> {
        let (mut point, [first_axis, second_axis]) = ([0.0; 3], frame.level_axes());
        match self.origin[..] {
            [] => {}
            [first, second] => (point[first_axis], point[second_axis]) = (first, second),
            [x, y, z] => point = [x, y, z],
            _ => {
                let count = self.origin.len();
                return Err(invalid(format_args!("must have 2 or 3 values, not {count}")));
            }
        }
        Ok(point)
    }
}
