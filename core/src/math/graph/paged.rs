//! A large table of which little is ever written.

const PAGE: usize = 64;

/// Only the pages that have been written to take memory, so near indices should be used together.
pub struct Paged<T> {
    /// For each page, its index in `pages`. The first there stands for all that are still blank.
    indices: Vec<u32>,
    pages: Vec<[T; PAGE]>,
}

impl<T: Copy> Paged<T> {
    pub fn new(count: usize, blank: T) -> Self {
        Self { indices: vec![0; count.div_ceil(PAGE)], pages: vec![[blank; PAGE]] }
    }

    pub fn grow(&mut self, count: usize) {
        self.indices.resize(count.div_ceil(PAGE), 0);
    }

    pub fn bytes(&self) -> usize {
        size_of_val(self.indices.as_slice()) + self.pages.capacity() * size_of::<[T; PAGE]>()
    }

    #[inline(always)]
    pub fn get(&self, index: u32) -> T {
        self.pages[self.indices[index as usize / PAGE] as usize][index as usize % PAGE]
    }

    #[inline]
    pub fn set(&mut self, index: u32, value: T) {
        let page = &mut self.indices[index as usize / PAGE];
        if *page == 0 {
            *page = self.pages.len() as u32;
            self.pages.push(self.pages[0]);
        }
        self.pages[*page as usize][index as usize % PAGE] = value;
    }
}
