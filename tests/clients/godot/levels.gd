# Each check puts something 2 m wide at (10, 0, -5), and gives whether it blocks a line along Z
# through its middle, one just inside its right edge, and one just outside.
extends "stage.gd"

const MIDDLE = Vector3(10, 0, -5)
const SIZE = Vector3(2, 2, 2)

@onready var level: LimenLevel = add(LimenLevel.new(), {"position": MIDDLE})


func blocked() -> Array:
	var request := {"origins": [], "targets": []}
	for x in [0, 0.9, 1.1]:
		request.origins += [MIDDLE.x + x, 0.01, 0]
		request.targets += [MIDDLE.x + x, 0.01, -10]
	var reply = await world.loop.ask("line_of_sight", request)
	return reply.clear.map(func(it): return not it) if "clear" in reply else [reply.message]


func box(width := 2.0) -> BoxMesh:
	var mesh := BoxMesh.new()
	mesh.size = Vector3.ONE * width
	return mesh


func with(shape: Shape3D, properties: Dictionary, body: Node = StaticBody3D.new()) -> Node:
	for property in properties:
		shape.set(property, properties[property])
	add(body, {}, level)
	return add(CollisionShape3D.new(), {"shape": shape, "debug_fill": false}, body)


func check_mesh():
	add(MeshInstance3D.new(), {"mesh": box(1), "scale": SIZE}, level)
	return await blocked()


func check_csg_with_a_hole():
	var wall = add(CSGBox3D.new(), {"size": SIZE}, level)
	add(CSGBox3D.new(), {"size": Vector3(1, 1, 3), "operation": 2}, wall)
	return await blocked()


func check_grid_map():
	var library := MeshLibrary.new()
	library.create_item(0)
	library.set_item_mesh(0, box())
	var placed := {"mesh_library": library, "position": Vector3(-7, -1, -1)}
	add(GridMap.new(), placed, level).set_cell_item(Vector3i(3, 0, 0), 0)
	return await blocked()


func check_multimesh():
	var multimesh := MultiMesh.new()
	multimesh.transform_format = MultiMesh.TRANSFORM_3D
	multimesh.use_colors = true
	multimesh.mesh = box(1)
	multimesh.instance_count = 3
	var buffer := []
	for x in [-20, 3, 4]:
		buffer += [0, 0, 2, x, 0, 2, 0, 0, -2, 0, 0, 0, 1, 1, 1, 1]
	multimesh.buffer = buffer
	multimesh.visible_instance_count = 2
	add(MultiMeshInstance3D.new(), {"multimesh": multimesh, "position": Vector3(-3, 0, 0)}, level)
	return await blocked()


func check_box_shape():
	with(BoxShape3D.new(), {"size": SIZE})
	return await blocked()


func check_sphere_shape():
	with(SphereShape3D.new(), {"radius": 1})
	return await blocked()


func check_capsule_shape():
	with(CapsuleShape3D.new(), {"radius": 0.3, "height": 2}).rotation.z = PI / 2
	return await blocked()


func check_cylinder_shape():
	with(CylinderShape3D.new(), {"radius": 1})
	return await blocked()


func check_convex_shape():
	with(ConvexPolygonShape3D.new(), {"points": box().get_faces()})
	return await blocked()


func check_concave_shape():
	with(box().create_trimesh_shape(), {})
	return await blocked()


func check_height_map():
	with(HeightMapShape3D.new(), {"map_width": 3, "map_depth": 3}).rotation.x = PI / 2
	return await blocked()


func check_collision_polygon():
	var outline := [Vector2(-1, -1), Vector2(1, -1), Vector2(1, 1), Vector2(0, 0.5), Vector2(-1, 1)]
	add(CollisionPolygon3D.new(), {"polygon": outline}, add(StaticBody3D.new(), {}, level))
	return await blocked()


func check_a_mesh_before_its_larger_shape():
	var shape := with(BoxShape3D.new(), {"size": 2 * SIZE})
	add(MeshInstance3D.new(), {"mesh": box()}, shape.get_parent())
	return await blocked()


func check_a_shape_before_its_larger_mesh():
	level.prefers_collision = true
	var body := with(BoxShape3D.new(), {"size": SIZE}).get_parent()
	body.reparent(add(MeshInstance3D.new(), {"mesh": box(4)}, level))
	return await blocked()


func check_file():
	level.file = "res://godot/wall.obj"
	return await blocked()


func check_nothing_hidden():
	add(MeshInstance3D.new(), {"mesh": box()}, add(Node3D.new(), {"visible": false}, level))
	add(CSGBox3D.new(), {"visible": false}, level)
	with(BoxShape3D.new(), {}).disabled = true
	with(BoxShape3D.new(), {}).visible = false
	return await blocked()


func check_nothing_that_moves_or_is_far_detail():
	with(BoxShape3D.new(), {}, Area3D.new())
	var door := with(BoxShape3D.new(), {}, AnimatableBody3D.new()).get_parent()
	add(MeshInstance3D.new(), {"mesh": box()}, door)
	add(MeshInstance3D.new(), {"mesh": box(), "visibility_range_begin": 50}, level)
	return await blocked()


func check_nothing_of_glass():
	add(MeshInstance3D.new(), {"mesh": box()}, level).set_meta("limen_material", "glass")
	return await blocked()
