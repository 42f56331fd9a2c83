//! What a panel has worked out, kept for as long as it holds.

pub(super) struct Cached<Key, Value>(Option<(Key, Value)>);

impl<Key, Value> Default for Cached<Key, Value> {
    fn default() -> Self {
        Self(None)
    }
}

impl<Key: PartialEq, Value> Cached<Key, Value> {
    /// The key is all that the value depends on, such as the game's revision.
    pub fn get(&mut self, key: Key, make: impl FnOnce() -> Value) -> &Value {
        self.0.take_if(|held| held.0 != key);
        &self.0.get_or_insert_with(|| (key, make())).1
    }
}
