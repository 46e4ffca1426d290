//! Tells whether some numbers have changed, without keeping them.

/// Numbers are hashed this many at a time, since long runs are much quicker.
const RUN: usize = 64;

pub struct Checksum {
    hasher: crc32fast::Hasher,
    waiting: [[u8; 8]; RUN],
    count: usize,
}

impl Default for Checksum {
    fn default() -> Self {
        Self { hasher: crc32fast::Hasher::new(), waiting: [[0; 8]; RUN], count: 0 }
    }
}

impl Checksum {
    #[inline]
    pub fn add(&mut self, numbers: impl IntoIterator<Item = f64>) {
        numbers.into_iter().for_each(|number| {
            if self.count == RUN {
                self.hasher.update(self.waiting.as_flattened());
                self.count = 0;
            }
            // Adding zero makes -0.0 and 0.0 the same.
            self.waiting[self.count] = (number + 0.0).to_le_bytes();
            self.count += 1;
        });
    }

    pub fn finish(mut self) -> u32 {
        self.hasher.update(self.waiting[..self.count].as_flattened());
        self.hasher.finalize()
    }
}
