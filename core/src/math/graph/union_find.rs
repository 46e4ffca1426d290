//! Disjoint sets, with path halving.

/// Disjoint sets.
pub struct UnionFind(Vec<u32>);

impl UnionFind {
    pub fn new(count: usize) -> Self {
        Self((0..count as u32).collect())
    }

    pub fn find(&mut self, mut member: u32) -> u32 {
        while self.0[member as usize] != member {
            self.0[member as usize] = self.0[self.0[member as usize] as usize];
            member = self.0[member as usize];
        }
        member
    }

    /// The set of `into` keeps its name.
    pub fn join(&mut self, member: u32, into: u32) {
        let (member, into) = (self.find(member), self.find(into));
        self.0[member as usize] = into;
    }
}
