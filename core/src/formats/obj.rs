//! Wavefront OBJ: vertices, faces and the names around them.

use earcut::{Earcut, utils3d::project3d_to_2d};

use super::mesh::{Tag, TaggedTriangle, UNTAGGED};
use crate::base::error::{Result, invalid};
use crate::base::limits::{Limits, check_limit};

/// Ear clipping takes time that can grow with the square of this.
const MOST_CORNERS: usize = 10_000;

pub fn read_obj(
    text: &str,
    tag: &mut dyn FnMut(&str) -> Tag,
    limits: &Limits,
) -> Result<Vec<TaggedTriangle>> {
    let mut vertices = Vec::new();
    let mut faces = Vec::new();
    let mut corners = Vec::new();
    let mut triangle_count = 0;
    let [mut object, mut group, mut material] = [UNTAGGED; 3];
    let mut has_content = false;
    let mut statements = statements(text).peekable();
    while let Some((line, statement)) = statements.next() {
        let at_line = |problem: String| invalid(format_args!("line {line}: {problem}"));
        let (keyword, rest) = statement.split_once(char::is_whitespace).unwrap_or((&statement, ""));
        let words = rest.split('#').next().unwrap_or("").split_whitespace();
        has_content |= !(keyword.is_empty() || keyword.starts_with('#') || keyword == "mtllib");
        match keyword {
            "v" | "V" => vertices.push(vertex(words).map_err(at_line)?),
            "f" | "F" => {
                let first = corners.len();
                for word in words {
                    corners.push(corner(word, vertices.len()).map_err(at_line)?);
                }
                let count = corners.len() - first;
                // Lines and points hide nothing, but a last line with no end was cut short.
                if count < 3 && (statements.peek().is_some() || text.ends_with(['\n', '\r'])) {
                    continue;
                }
                if !(3..=MOST_CORNERS).contains(&count) {
                    return Err(at_line(format!(
                        "a face needs 3 to {MOST_CORNERS} corners, not {count}"
                    )));
                }
                triangle_count += count - 2;
                check_limit!(limits, triangles, triangle_count)?;
                faces.push((line, first..corners.len(), object.min(group).min(material)));
            }
            "o" => object = tag(rest.trim()),
            // Groups are listed with spaces between, but exporters also write names with spaces.
            "g" => group = words.chain([rest.trim()]).map(&mut *tag).min().unwrap_or(UNTAGGED),
            "usemtl" => material = tag(rest.trim()),
            _ => {}
        }
    }
    // An exporter writes only a header for an empty level. Any other text is not a whole OBJ.
    if faces.is_empty() && has_content {
        return Err(invalid("holds no triangles; it may be cut short, or not glTF, GLB or OBJ"));
    }
    let mut triangles = Vec::with_capacity(triangle_count);
    let mut outline = Vec::new();
    for (line, range, tag) in faces {
        outline.clear();
        for &index in &corners[range] {
            outline.push(*vertices.get(index).ok_or_else(|| {
                invalid(format_args!(
                    "line {line}: no vertex {}; the file has {}",
                    index + 1,
                    vertices.len()
                ))
            })?);
        }
        triangulate(&outline, |corners| {
            triangles.push(TaggedTriangle { corners, tag, finish: None })
        });
    }
    Ok(triangles)
}

/// Each statement with its line number, whatever ends the lines. A backslash continues a line.
fn statements(text: &str) -> impl Iterator<Item = (usize, std::borrow::Cow<'_, str>)> {
    let lines = text.trim_end_matches(['\0', '\x1a']).lines().flat_map(|line| line.split('\r'));
    let mut lines = (1..).zip(lines.map(str::trim));
    std::iter::from_fn(move || {
        let (number, line) = lines.next()?;
        let mut statement = std::borrow::Cow::Borrowed(line);
        // Comments and file names may end in the backslash of a Windows path.
        while statement.ends_with('\\') && statement.starts_with(['v', 'f']) {
            let joined = statement.to_mut();
            joined.pop();
            joined.push(' ');
            joined.push_str(lines.next().map_or("", |(_, line)| line));
        }
        Some((number, statement))
    })
}

fn vertex<'a>(mut words: impl Iterator<Item = &'a str>) -> std::result::Result<[f64; 3], String> {
    let mut coordinate = || {
        let word = words.next().ok_or("a vertex needs 3 coordinates; the file may be cut short")?;
        // Exporters that follow the system's locale write decimal commas.
        let number: Option<f64> = word.parse().or_else(|_| word.replace(',', ".").parse()).ok();
        number
            .filter(|number| number.is_finite())
            .ok_or_else(|| format!("{word:.40} is not a finite number"))
    };
    Ok([coordinate()?, coordinate()?, coordinate()?])
}

/// The vertex of `7`, `7/2/3` or `-1`, counted from 0.
fn corner(word: &str, vertices_so_far: usize) -> std::result::Result<usize, String> {
    let index = match word.split('/').next().and_then(|index| index.parse::<isize>().ok()) {
        Some(index @ 1..) => Some(index as usize - 1),
        Some(back @ ..=-1) => vertices_so_far.checked_add_signed(back),
        _ => None,
    };
    index.ok_or_else(|| format!("{word:.40} is not a vertex; they count from 1, or back from -1"))
}

/// A fan would fill in the doorway of a concave wall, so only convex faces get one.
fn triangulate(outline: &[[f64; 3]], mut emit: impl FnMut([[f64; 3]; 3])) {
    let mut flat = Vec::new();
    if outline.len() > 3 && project3d_to_2d(outline, outline.len(), &mut flat) && !is_convex(&flat)
    {
        let mut indices: Vec<usize> = Vec::new();
        Earcut::new().earcut(flat, &[], &mut indices);
        indices
            .as_chunks::<3>()
            .0
            .iter()
            .for_each(|corners| emit(corners.map(|index| outline[index])));
    } else {
        outline[1..].windows(2).for_each(|edge| emit([outline[0], edge[0], edge[1]]));
    }
}

fn is_convex(outline: &[[f64; 2]]) -> bool {
    let turns = (0..outline.len()).map(|n| {
        let [a, b, c] = [0, 1, 2].map(|step| outline[(n + step) % outline.len()]);
        (b[0] - a[0]) * (c[1] - b[1]) - (b[1] - a[1]) * (c[0] - b[0])
    });
    turns.clone().all(|turn| turn >= 0.0) || turns.clone().all(|turn| turn <= 0.0)
}
