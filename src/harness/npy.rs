//! Ids, depth and stencil as NumPy `.npy` files of rows × columns.
//!
//! ```
//! use ashglow::Extent;
//! use ashglow::harness::npy::{Array, Values};
//!
//! # let folder = tempfile::tempdir().unwrap();
//! # let path = folder.path().join("ids.npy");
//! let ids = Array::new(Extent::new(3, 2), vec![-1, -1, 7, -1, 7, 7])?;
//! ids.save(&path)?;
//! assert!(matches!(Array::load(&path)?.values(), Values::I32(ids) if ids[2] == 7));
//! # Ok::<(), ashglow::Error>(())
//! ```

use std::io::{self, Read, Write};
use std::path::Path;

use npyz::{AutoSerialize, DType, Deserialize, NpyFile, Order, TypeChar, WriteOptions, WriterBuilder};

use crate::assets::{file, output};
use crate::error::ensure;
use crate::{Error, Extent, Result};

/// One number for each pixel, row by row from the top.
#[derive(Clone, Debug, PartialEq)]
pub struct Array {
    extent: Extent,
    values: Values,
}

/// The numbers of an [`Array`].
#[derive(Clone, Debug, PartialEq)]
pub enum Values {
    /// NumPy's `int32`: ids.
    I32(Vec<i32>),
    /// NumPy's `float32`: depth.
    F32(Vec<f32>),
    /// NumPy's `uint8`: stencil.
    U8(Vec<u8>),
}

impl From<Vec<i32>> for Values {
    fn from(values: Vec<i32>) -> Self {
        Self::I32(values)
    }
}

impl From<Vec<f32>> for Values {
    fn from(values: Vec<f32>) -> Self {
        Self::F32(values)
    }
}

impl From<Vec<u8>> for Values {
    fn from(values: Vec<u8>) -> Self {
        Self::U8(values)
    }
}

impl Values {
    fn len(&self) -> usize {
        match self {
            Self::I32(values) => values.len(),
            Self::F32(values) => values.len(),
            Self::U8(values) => values.len(),
        }
    }

    /// The value at `index`. An `f64` holds all three types exactly.
    pub(super) fn at(&self, index: usize) -> f64 {
        match self {
            Self::I32(values) => values[index].into(),
            Self::F32(values) => values[index].into(),
            Self::U8(values) => values[index].into(),
        }
    }
}

impl Array {
    /// Wraps a `Vec` of `i32`, `f32` or `u8`, which must fill `extent` exactly.
    pub fn new(extent: Extent, values: impl Into<Values>) -> Result<Self> {
        let values = values.into();
        let (given, needed) = (values.len() as u64, extent.area());
        ensure!(given == needed, SizeMismatch, "a {extent} array takes {needed} values, but {given} were given");
        Ok(Self { extent, values })
    }

    /// The number of columns and of rows.
    pub fn extent(&self) -> Extent {
        self.extent
    }

    /// Every value, row by row.
    pub fn values(&self) -> &Values {
        &self.values
    }

    /// Reads a file of two dimensions, in either byte order and either memory order. NumPy's default types, `int64`
    /// and `float64`, are read where their values fit the narrower type exactly.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let mut bytes = Vec::new();
        let mut input = file::open(path).map_err(|problem| Error::file(path, problem))?;
        input.read_to_end(&mut bytes).map_err(|error| Error::file(path, error))?;
        let (extent, values) = decode(&bytes).map_err(|problem| Error::file(path, problem))?;
        Self::new(extent, values)
    }

    /// Writes the file, whole or not at all.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        output::write(path.as_ref(), |out| match &self.values {
            Values::I32(values) => encode(out, self.extent, values),
            Values::F32(values) => encode(out, self.extent, values),
            Values::U8(values) => encode(out, self.extent, values),
        })
    }
}

fn encode<T: AutoSerialize + Copy>(out: &mut dyn Write, extent: Extent, values: &[T]) -> io::Result<()> {
    let shape = [extent.height.into(), extent.width.into()];
    let mut writer = WriteOptions::new().default_dtype().shape(&shape).writer(out).begin_nd()?;
    writer.extend(values.iter().copied())?;
    writer.finish()
}

fn decode(bytes: &[u8]) -> Result<(Extent, Values), String> {
    let file = NpyFile::new(bytes).map_err(|_| "this is not a NumPy .npy file; write it with numpy.save")?;
    let extent = match file.shape().iter().map(|&side| u32::try_from(side)).collect::<Vec<_>>()[..] {
        [Ok(rows), Ok(columns)] => Extent::new(columns, rows),
        _ => return Err(format!("the array's shape is {:?}; it must be rows x columns", file.shape())),
    };
    let dtype = file.dtype();
    let kind = match &dtype {
        DType::Plain(plain) => Some((plain.type_char(), plain.size_field())),
        _ => None,
    };
    let values = match kind {
        Some((TypeChar::Int, 4)) => Some(Values::I32(rows(file, extent)?)),
        Some((TypeChar::Float, 4)) => Some(Values::F32(rows(file, extent)?)),
        Some((TypeChar::Uint, 1)) => Some(Values::U8(rows(file, extent)?)),
        Some((TypeChar::Int, 8)) => {
            let narrow = |wide: i64| i32::try_from(wide).ok();
            rows(file, extent)?.into_iter().map(narrow).collect::<Option<_>>().map(Values::I32)
        }
        Some((TypeChar::Float, 8)) => {
            let narrow = |wide: f64| (wide.is_nan() || f64::from(wide as f32) == wide).then_some(wide as f32);
            rows(file, extent)?.into_iter().map(narrow).collect::<Option<_>>().map(Values::F32)
        }
        _ => None,
    };
    let unfit = || format!("the array's type is {}; convert it to int32, float32 or uint8 with astype", dtype.descr());
    Ok((extent, values.ok_or_else(unfit)?))
}

fn rows<T: Deserialize + Copy>(file: NpyFile<&[u8]>, extent: Extent) -> Result<Vec<T>, String> {
    let order = file.order();
    let stored: Vec<T> = file.into_vec().map_err(|_| format!("the file ends before its {extent} values do"))?;
    let (width, height) = (extent.width as usize, extent.height as usize);
    Ok(match order {
        Order::C => stored,
        Order::Fortran => (0..stored.len()).map(|at| stored[at % width * height + at / width]).collect(),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A version 1.0 file as NumPy lays it out.
    fn file(descr: &str, fortran: &str, shape: &str, data: &[u8]) -> Vec<u8> {
        let header =
            format!("{:117}\n", format!("{{'descr': '{descr}', 'fortran_order': {fortran}, 'shape': {shape}, }}"));
        [b"\x93NUMPY\x01\x00\x76\x00", header.as_bytes(), data].concat()
    }

    #[test]
    fn every_type_survives_a_file() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("a.npy");
        let all: [Values; 3] = [vec![-1, i32::MAX].into(), vec![0.1f32, 1.0].into(), vec![0u8, 255].into()];
        for values in all {
            let array = Array::new(Extent::new(2, 1), values).unwrap();
            array.save(&path).unwrap();
            assert_eq!(Array::load(&path).unwrap(), array);
        }
    }

    #[test]
    fn other_layouts_give_the_same_rows() {
        let expected = Ok((Extent::new(3, 2), Values::I32(vec![1, 2, 3, 4, 5, 6])));
        let by_column = [1, 4, 2, 5, 3, 6].map(i32::to_be_bytes).concat();
        assert_eq!(decode(&file(">i4", "True", "(2, 3)", &by_column)), expected);
        let wide = [1, 2, 3, 4, 5, 6].map(i64::to_le_bytes).concat();
        assert_eq!(decode(&file("<i8", "False", "(2, 3)", &wide)), expected);
    }

    #[test]
    fn unfit_files_say_why() {
        let problem = |bytes: &[u8]| decode(bytes).unwrap_err();
        assert!(problem(b"1,2,3").contains("not a NumPy"));
        assert!(problem(&file("<i4", "False", "(1,)", &[0; 4])).contains("rows x columns"));
        assert!(problem(&file("<i4", "False", "(1000000, 1000000)", &[0; 4])).contains("ends before"));
        assert!(problem(&file("<i8", "False", "(1, 1)", &i64::MAX.to_le_bytes())).contains("astype"));
    }
}
