## Finds ways round the yard's walls, on a grid.
extends Node3D

const CELL_METRES = 0.5
const CELLS = Rect2i(-32, -22, 65, 45)
const WALLS_LAYER = 1

var _grid: AStarGrid2D


## It ends as near to `to` as a guard can get.
func between(from: Vector3, to: Vector3) -> PackedVector3Array:
	if _grid == null:
		_survey()
	var path := PackedVector3Array()
	for cell in _grid.get_id_path(_open_cell_near(from), _open_cell_near(to), true).slice(1):
		path.append(_place(cell))
	return path


func _survey() -> void:
	_grid = AStarGrid2D.new()
	_grid.region = CELLS
	_grid.diagonal_mode = AStarGrid2D.DIAGONAL_MODE_ONLY_IF_NO_OBSTACLES
	_grid.update()
	var query := PhysicsShapeQueryParameters3D.new()
	query.shape = SphereShape3D.new()
	query.collision_mask = WALLS_LAYER
	for x in range(CELLS.position.x, CELLS.end.x):
		for y in range(CELLS.position.y, CELLS.end.y):
			query.transform.origin = _place(Vector2i(x, y)) + Vector3(0, 0.7, 0)
			var hits := get_world_3d().direct_space_state.intersect_shape(query, 1)
			_grid.set_point_solid(Vector2i(x, y), not hits.is_empty())


func _open_cell_near(place: Vector3) -> Vector2i:
	var middle := Vector2i((Vector2(place.x, place.z) / CELL_METRES).round())
	middle = middle.clamp(CELLS.position, CELLS.end - Vector2i.ONE)
	for reach in CELLS.size.x:
		for way in [Vector2i.UP, Vector2i.DOWN, Vector2i.LEFT, Vector2i.RIGHT]:
			var cell: Vector2i = middle + reach * way
			if CELLS.has_point(cell) and not _grid.is_point_solid(cell):
				return cell
	return middle


func _place(cell: Vector2i) -> Vector3:
	return Vector3(cell.x, 0, cell.y) * CELL_METRES
