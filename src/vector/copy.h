// Values that outlive the batch in which they were computed.
#pragma once

#include <cstddef>

#include "vector/batch.h"

namespace iskra::inline vector {

/// A copy that lies wholly in `arena`: not constant, lists packed from 0, and nothing under a NULL.
Vector deep_copy(Arena& arena, const Vector& vector);

/// At least the bytes that `deep_copy` takes. Counting stops once they pass `limit`, since views can multiply.
std::size_t expanded_size(const Vector& vector, std::size_t limit);

/// Throws where a vector of views stands for more than the budget allows, since whatever reads it pays for it all.
void require_room(const MemoryTracker& tracker, const Vector& vector);

/// Of all columns. The arena becomes the copy's owner.
std::size_t expanded_size(const Batch& batch, std::size_t limit);
Batch deep_copy(const std::shared_ptr<Arena>& arena, const Batch& batch);

}  // namespace iskra::inline vector
